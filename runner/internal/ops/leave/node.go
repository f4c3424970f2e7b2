package leave

import (
	"context"
	"time"

	"github.com/joinery/joinery/internal/remote/drain"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/engine/report"
	"github.com/joinery/joinery/runner/internal/ops"
)

// ownNode returns false if this machine has no Node.
func (m *member) ownNode(ctx context.Context) (node kube.Node, own bool, err error) {
	if node, err = m.cluster.API.Node(ctx, m.name); kube.IsNotFound(err) {
		return kube.Node{}, false, nil
	}
	mine := func(address string) bool { return address == m.address || m.Host.Network.HasAddress(address) }
	return node, err == nil && drain.Owns(node, m.Host.BootID(), mine), err
}

func (m *member) Drain(ctx context.Context) error {
	node, own, err := m.ownNode(ctx)
	if !own {
		return err
	}
	return m.drainer.Attempt(ctx, node)
}

func (m *member) Deregister(ctx context.Context) error {
	node, own, err := m.ownNode(ctx)
	switch {
	case err != nil:
		return err
	case !own && node.Metadata.Name != "":
		m.Host.Log.WarnContext(ctx, "the Node "+m.name+" is another machine's, and stays")
	default:
		node.Metadata.Name = m.name
		if err := drain.Deregister(ctx, m.cluster.API, node); err != nil {
			return err
		}
		if own {
			m.Host.Log.InfoContext(ctx, "deleted the Node "+m.name)
		}
	}
	dropLeases(ctx, m.Env, m.cluster)
	return nil
}

// dropLeases is best effort: one that is left behind runs out.
func dropLeases(ctx context.Context, e ops.Env, cluster *ops.Cluster) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cluster.Claim().Release(ctx)
	(&report.Store{Leases: cluster.API}).Withdraw(ctx, e.Journal.State().ID)
}
