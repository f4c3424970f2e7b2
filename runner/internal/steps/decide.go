package steps

import (
	"context"
	"crypto/rand"
	"os"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
	"github.com/joinery/joinery/runner/plan"
)

func (n *Node) newDecider() *founding.Decider {
	decider := &founding.Decider{
		Endpoint: n.plan.Endpoint,
		Until:    n.plan.FoundUntil,
		Granted: func() bool {
			_, err := os.Stat(nodefile.Grant)
			return err == nil
		},
		Ask: func(ctx context.Context, address string) founding.Answer { return founding.Ask(ctx, n.ca, address) },
	}
	for _, host := range n.plan.ControlPlane.Addresses {
		decider.Others = append(decider.Others, n.apiServerAt(host))
	}
	return decider
}

func (n *Node) decided() bool {
	state := n.journal.State()
	// A machine that has seen the cluster under an earlier plan has nothing left to decide.
	return n.plan.Role != plan.FirstControlPlane || state.Decision != "" || state.ClusterUID != ""
}

// reconsider takes back a decision to found on a machine that has not passed
// preflight. It has built nothing, and another may found while it is being mended.
func reconsider(s *journal.State) {
	if s.Decision == journal.Found {
		s.Decision, s.EtcdToken = "", ""
	}
}

// decide settles whether the first control plane founds or joins.
func (n *Node) decide(ctx context.Context) error {
	decision, err := n.decider.Attempt(ctx)
	if err != nil {
		return err
	}
	event, etcdToken := "the cluster already exists, so this machine joins it", ""
	if decision == journal.Found {
		event, etcdToken = "nothing presents this cluster's CA, so this machine founds it", rand.Text()
	}
	if err := n.journal.Update(func(s *journal.State) { s.Decision, s.EtcdToken = decision, etcdToken }); err != nil {
		return err
	}
	n.log.InfoContext(ctx, event)
	n.decider = n.newDecider()
	return n.readSettings()
}
