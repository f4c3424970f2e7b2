package cluster

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/remote/census"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
)

// probeLimit bounds all requests to the control planes, which are asked at the same time.
const probeLimit = 8 * time.Second

// probe is what a control plane answered just now. Its Node cannot tell: a label outlives
// its machine, and a condition lags by 40 seconds or more.
type probe struct {
	// apiErr is nil if the machine's own API server is ready.
	apiErr error
	// answer says which cluster that server belongs to.
	answer census.Answer
	// etcd is zero if etcdErr is set, or if etcd is external.
	etcd    etcd.View
	etcdErr error
}

// tunnelError means that a request did not get as far as the machine's port.
type tunnelError struct{ error }

func (e tunnelError) Unwrap() error { return e.error }

// probeControlPlanes asks every Node that is said to be a control plane, and returns the answers by name.
func (c *Cluster) probeControlPlanes(ctx context.Context, all []observation) (map[string]*probe, error) {
	etcdCA, err := pki.Parse(c.keys.EtcdCA)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()

	probes := map[string]*probe{}
	var requests sync.WaitGroup
	for _, seen := range all {
		if seen.node == nil || seen.role() != controlPlane {
			continue
		}
		// kubeadm puts the Node's name in both servers' certificates, so no other machine can answer.
		name, p := seen.node.Name, &probe{}
		probes[name] = p
		requests.Go(func() {
			server := net.JoinHostPort(name, strconv.Itoa(int(c.spec.BindPort())))
			client := c.tunnel(ctx, census.Login(c.ca), "kube-apiserver-"+name)
			if p.apiErr = client.Do(ctx, http.MethodGet, "https://"+server+"/readyz", nil, nil); p.apiErr == nil {
				p.answer = census.Ask(ctx, client, name, server)
			}
		})
		if !c.spec.ExternalEtcd() {
			requests.Go(func() {
				p.etcd, p.etcdErr = etcd.New(c.tunnel(ctx, etcdCA.Client("joinery-status"), "etcd-"+name), nil, "").View(ctx, name)
			})
		}
	}
	requests.Wait()
	return probes, nil
}

// tunnel returns a client for the ports of a static pod's machine, since an operator can
// seldom reach more than the endpoint. Its connections end with ctx.
func (c *Cluster) tunnel(ctx context.Context, login *tls.Config, pod string) *rest.Client {
	return rest.New(login, "").Via(func(_ context.Context, _, address string) (net.Conn, error) {
		_, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		conn, err := c.api.Forward(ctx, pod, port)
		if err != nil {
			return nil, tunnelError{err}
		}
		return conn, nil
	})
}
