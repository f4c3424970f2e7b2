package provision

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/drain"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/internal/ssh/sshconn"
	"github.com/joinery/joinery/runner/plan"
)

// workerNode is what a worker has in the cluster. Each of its steps makes one attempt, and may be called again.
type workerNode struct {
	cluster  *Cluster
	ses      *session
	facts    *facts
	identity journal.State

	conn    atomic.Pointer[sshconn.Conn]
	api     *kube.Client
	drainer drain.Drainer
	close   func()
	// foreign is set if the Node of that name was last seen to be another machine's.
	foreign bool
}

// newWorkerNode logs in with a key that stays in this process. TLS ends at the API server, so a host that carries it learns nothing.
func (c *Cluster) newWorkerNode(ses *session, f *facts) (*workerNode, error) {
	ca, err := pki.Parse(plan.Authority{Cert: c.keys.CA.Cert, Key: c.keys.CA.Key})
	if err != nil {
		return nil, err
	}
	n := &workerNode{cluster: c, ses: ses, facts: f, identity: f.identity()}
	client := rest.New(ca.Client("joinery-admin", "kubeadm:cluster-admins"), "").Via(func(ctx context.Context, network, address string) (net.Conn, error) {
		return n.conn.Load().Tunnel(ctx, network, address)
	})
	client.Timeout += sshconn.TunnelLimit
	n.api = kube.New(client, func() kube.Routes { return kube.Routes{Endpoint: c.spec.Endpoint, UID: n.identity.ClusterUID} })
	n.drainer, n.close = drain.Drainer{API: n.api, Log: slog.New(sessionLog{slog.DiscardHandler, ses})}, client.Close
	return n, nil
}

// find returns false if the worker has no Node. The Node is zero if nobody has one of that name.
func (n *workerNode) find(ctx context.Context) (node kube.Node, own bool, err error) {
	// The name goes into a selector, where "=cp1" would select the pods of cp1.
	if len(validation.IsDNS1123Subdomain(n.identity.Name)) > 0 {
		return node, false, event.Fail(nodeUnproved, "it says that its Node is "+n.identity.Name+", which is no Node's name", "delete its Node yourself")
	}
	if node, err = n.api.Node(ctx, n.identity.Name); kube.IsNotFound(err) {
		return kube.Node{}, false, nil
	} else if err != nil {
		return node, false, err
	}
	own, err = ownsNode(n.cluster.Hosts, n.ses.host, n.facts, node)
	n.foreign = !own
	return node, own, err
}

func (n *workerNode) check(ctx context.Context) error {
	_, _, err := n.api.Connect(ctx)
	if err == nil {
		_, _, err = n.find(ctx)
	}
	return err
}

func (n *workerNode) drain(ctx context.Context) error {
	node, own, err := n.find(ctx)
	if !own {
		return err
	}
	if value := resetLabelValue(n.ses.host, node); node.Metadata.Labels[resetLabel] != value {
		if err := n.api.LabelNode(ctx, node.Metadata.Name, map[string]string{resetLabel: value}); err != nil {
			return err
		}
	}
	return n.drainer.Attempt(ctx, node)
}

// deregister is for a worker whose kubelet and pods have been stopped.
func (n *workerNode) deregister(ctx context.Context) error {
	node, own, err := n.find(ctx)
	if err != nil {
		return err
	}
	// Pods that are bound to no Node are nobody's, and Kubernetes would take a minute over them.
	if own || node.Metadata.Name == "" {
		node.Metadata.Name, n.foreign = n.identity.Name, false
		if err := drain.Deregister(ctx, n.api, node); err != nil {
			return err
		}
	}
	// The worker's token could delete these two itself. One that is left behind runs out.
	claim, err := n.api.Lease(ctx, progress.Namespace, n.identity.Name)
	if err == nil && claim.Spec.Holder == n.identity.ID {
		_ = n.api.DeleteLease(ctx, claim)
	}
	if record, err := n.api.Lease(ctx, progress.Namespace, "progress-"+strings.ToLower(n.identity.ID)); err == nil {
		_ = n.api.DeleteLease(ctx, record)
	}
	return nil
}

// explain gives a failed attempt its reason and advice.
func (n *workerNode) explain(err error) event.Event {
	endpoint := n.cluster.spec.Endpoint
	switch fault, noWay := errors.AsType[*sshconn.Fault](err); {
	case errors.As(err, new(*event.Error)):
	case errors.Is(err, kube.ErrOtherCluster):
		err = event.OtherCluster.Stop("the cluster at "+endpoint+" is not the one that this machine joined", "check where the endpoint leads")
	case noWay:
		err = event.Fail(clusterUnreachable, "the cluster cannot be reached at "+endpoint+" ("+fault.Cause+")",
			"check the control planes and the balancer, and AllowTcpForwarding in the host's sshd_config")
	case rest.Code(err) != 0:
		err = event.Fail(apiRefused, err.Error(), "see the API server's log")
	default:
		err = event.Fail(clusterUnreachable, "the cluster cannot be reached at "+endpoint+" ("+rest.Reason(err)+")", "check the control planes and the balancer")
	}
	return event.Of(err)
}

// sessionLog shows what a drain logs as the host's progress.
type sessionLog struct {
	slog.Handler
	ses *session
}

func (sessionLog) Enabled(context.Context, slog.Level) bool { return true }

func (l sessionLog) Handle(_ context.Context, record slog.Record) error {
	l.ses.progress(l.ses.last.Step, record.Message)
	return nil
}
