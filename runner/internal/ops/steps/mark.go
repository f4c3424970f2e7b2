package steps

import (
	"context"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
)

// Mark gives the Node the control plane's labels and taints, with those phases. It is run again if the Node is deleted.
func Mark(c ops.Context, run Phases, phases ...string) engine.Step {
	pods := WatchPods(c, "kube-controller-manager", "kube-scheduler")
	return engine.Step{Name: journal.Mark, Poll: Eager, Done: c.Passed(journal.Mark), Run: func(ctx context.Context) error {
		if _, err := AwaitNode(ctx, c, c.Cluster.API); err != nil {
			return err
		}
		// kubeadm would wait for these, and not say why.
		if err := pods.Trouble(ctx); err != nil {
			return err
		}
		if err := run(ctx, phases...); err != nil {
			return err
		}
		return c.Pass(journal.Mark)
	}}
}
