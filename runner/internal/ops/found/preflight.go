package found

import (
	"context"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// preflight takes back the decision to found whenever it does not pass, since another machine may found meanwhile.
func preflight(c ops.Context) engine.Step {
	check := func(ctx context.Context, names ...string) error {
		docs := c.Plan.Kubeadm
		if !c.RunsEtcd() {
			endpoint, err := steps.HealthyExternalEtcd(ctx, c.Env)
			if err != nil {
				return err
			}
			// kubeadm's checks fail unless every endpoint answers, though a quorum is enough.
			docs.Cluster = kubeadm.WithEtcdEndpoint(docs.Cluster, endpoint)
		}
		return phasesWith(c, docs)(ctx, names...)
	}
	step := steps.Preflight(c, check, func(context.Context) ([]byte, []byte, error) { return c.Plan.Kubeadm.Kubelet, c.Plan.Kubeadm.Init, nil })
	attempt := step.Run
	step.Run = func(ctx context.Context) error {
		err := attempt(ctx)
		if err != nil {
			_ = c.Journal.Update((*journal.State).Reconsider) // if it cannot be written, the next start does it
		}
		if wait := event.Of(err); wait.Kind == event.Waiting {
			return event.Fail(wait.Reason, wait.Message, wait.Advice) // only a failure sends the engine back at once
		}
		return err
	}
	return step
}
