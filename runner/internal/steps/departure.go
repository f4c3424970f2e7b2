package steps

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/drain"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/leave"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
	"github.com/joinery/joinery/runner/plan"
)

// departure is this machine on its way out, as package leave sees it.
type departure struct {
	*Node
	// unable says why there are no credentials for the cluster, if so.
	unable error
	// leaver is nil unless the machine may have an etcd member.
	leaver  *membership.Leaver
	drainer drain.Drainer
	// retiring keeps requests off this machine's own API server and etcd.
	retiring atomic.Bool
}

// Built reports whether the runner has made anything of Kubernetes on the machine with that journal.
func Built(j *journal.Journal) bool { return j.Passed(stepPreflight) }

// Leave takes a machine that is [Built] out of its cluster. admin serves a worker, and may be nil.
func (n *Node) Leave(ctx context.Context, admin *tls.Certificate, options leave.Options) error {
	state := n.journal.State()
	n.name, n.address = state.Name, state.Address
	var err error
	if n.ca, err = pki.Parse(n.plan.Secrets.CA); err != nil {
		return err
	}
	if state.Owner != n.owner() {
		return errors.New("this machine joined under another cluster's plan, or in another role; give it its earlier userdata again")
	}
	d := &departure{Node: n}
	switch {
	case n.isControlPlane():
		d.unable = d.useAuthorities()
	case admin == nil:
		d.unable = leave.ErrNoCredentials
	case !n.ca.Signed(admin.Leaf):
		return fmt.Errorf("the kubeconfig is not one of cluster %s; make it with `joinery kubeconfig` from that cluster's secrets", n.plan.Cluster)
	default:
		config := n.ca.Trust()
		config.Certificates = []tls.Certificate{*admin}
		n.rest = rest.New(config, "")
		n.api = kube.New(n.rest, d.routes)
	}
	d.drainer = drain.Drainer{API: n.api, Log: n.log}
	return leave.Run(ctx, d, n.journal, n.log, options)
}

// useAuthorities gives a control plane its clients.
func (d *departure) useAuthorities() error {
	ca, err := d.authority(d.plan.Secrets.CA, "pki/ca.key")
	if err != nil {
		return err
	}
	d.rest = rest.New(ca.Client("joinery-runner", "system:masters"), "")
	d.api = kube.New(d.rest, d.routes)
	if !d.runsEtcd() {
		return nil
	}
	if ca, err = d.authority(d.plan.Secrets.EtcdCA, "pki/etcd/ca.key"); err != nil {
		return err
	}
	d.etcd = etcd.New(rest.New(ca.Client("joinery-runner"), ""), d.hosts, d.journal.State().EtcdClusterID)
	joiner := d.newJoiner()
	if !host.HasAddress(d.address) {
		joiner.PeerURL = "" // a member there may be another machine's by now
	}
	d.leaver = membership.NewLeaver(joiner, d)
	return nil
}

// authority takes a key that the plan lacks from kubeadm's folder, since secretsFrom may long have stopped working.
func (d *departure) authority(a plan.Authority, keyFile string) (*pki.Authority, error) {
	if a.Key != "" {
		return pki.Parse(a)
	}
	path := filepath.Join(string(d.dir), keyFile)
	key, _ := os.ReadFile(path)
	a.Key = string(key)
	ca, err := pki.Parse(a)
	if err != nil || len(key) == 0 {
		return nil, engine.Stop(path+" is missing or damaged", "copy it from another control plane")
	}
	return ca, nil
}

// others are the other control planes, as far as they are known.
func (d *departure) others() []string {
	hosts := slices.Concat(d.journal.State().Peers, d.plan.ControlPlane.Addresses)
	slices.Sort(hosts)
	return slices.DeleteFunc(slices.Compact(hosts), func(h string) bool { return h == d.address })
}

func (d *departure) hosts() []string {
	if d.retiring.Load() {
		return d.others()
	}
	return append(d.others(), d.address)
}

func (d *departure) routes() kube.Routes {
	if !d.isControlPlane() {
		return d.routesVia(nil, d.plan.Endpoint)
	}
	return d.routesVia(d.hosts(), d.plan.Endpoint)
}

func (d *departure) routesVia(hosts []string, endpoint string) kube.Routes {
	routes := kube.Routes{Endpoint: endpoint, UID: d.journal.State().ClusterUID}
	for _, h := range hosts {
		routes.Direct = append(routes.Direct, d.apiServerAt(h))
	}
	return routes
}
