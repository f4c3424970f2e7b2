package found

import (
	"context"
	"crypto/rand"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
)

// decide settles whether the first control plane founds or joins.
func decide(c ops.Context) engine.Step {
	fresh := founding.Decider{
		Endpoint: c.Plan.Endpoint, Until: c.Plan.FoundUntil,
		Granted: func() bool { return c.Host.Exists(nodefile.MayFound) },
		Ask: func(ctx context.Context, address string) founding.Answer {
			return founding.Ask(ctx, c.Cluster.CA, address)
		},
	}
	for _, host := range c.Plan.ControlPlane.Addresses {
		fresh.Others = append(fresh.Others, c.APIServerAt(host))
	}
	decider := fresh
	return engine.Step{Name: "decide", Done: c.Founds, Run: func(ctx context.Context) error {
		decision, err := decider.Attempt(ctx)
		if err != nil {
			return err
		}
		decider = fresh // a decision that is taken back needs every look again
		news, etcdToken, outcome := "the cluster already exists, so this machine joins it", "", engine.ErrMoot
		if decision == journal.Found {
			news, etcdToken, outcome = "nothing presents this cluster's CA, so this machine founds it", rand.Text(), nil
		}
		if err := c.Journal.Update(func(s *journal.State) { s.Decision, s.EtcdToken = decision, etcdToken }); err != nil {
			return err
		}
		c.Host.Log.InfoContext(ctx, news)
		return outcome
	}}
}
