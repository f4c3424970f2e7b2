package steps

import (
	"context"
	"errors"
	"time"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

func (n *Node) newJoiner() *membership.Joiner {
	peerURL := etcd.PeerURL(n.address)
	return &membership.Joiner{
		Name:            n.name,
		PeerURL:         peerURL,
		RemoveDeadAfter: time.Duration(n.plan.ControlPlane.RemoveDeadAfter),
		Lock:            lock.New(n.api, lock.Holder{ID: n.journal.State().ID, Name: n.name, PeerURL: peerURL}),
		Etcd:            peeredEtcd{n.etcd, n},
		Machine:         etcdMachine{n},
		Log:             n.log,
	}
}

// inEtcd is never true from the journal: after a restart, or once its member has
// exited, a machine passes the lock and the gate again.
func (n *Node) inEtcd() bool {
	if !n.runsEtcd() {
		return true
	}
	n.admitted = n.admitted && rest.Listening(n.background, n.address, etcd.PeerPort)
	return n.admitted
}

// joinEtcd makes this machine a voter.
func (n *Node) joinEtcd(ctx context.Context) error {
	err := n.joiner.Attempt(ctx)
	if n.admitted = err == nil; n.admitted || errors.As(err, new(*engine.Stopped)) {
		return err
	}
	if errors.As(err, new(*engine.Waiting)) || errors.As(err, new(*engine.Failed)) {
		return err
	}
	if _, _, outage := n.connect(ctx); outage != nil {
		return outage
	}
	return err
}

// peeredEtcd keeps the list of control planes fresh whenever etcd is asked for its members.
type peeredEtcd struct {
	*etcd.Client
	n *Node
}

func (e peeredEtcd) Members(ctx context.Context) ([]etcd.Member, error) {
	_ = e.n.learnPeers(ctx) // the peers in the journal serve if the API does not
	return e.Client.Members(ctx)
}
