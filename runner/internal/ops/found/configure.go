package found

import (
	"cmp"
	"context"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// configure runs the rest of `kubeadm init`. Once the cluster is open it must never run again: it
// would bring back a token that has been revoked, and lay old settings over newer ones.
func configure(c ops.Context, run steps.Phases) engine.Step {
	var hurried bool
	return engine.Step{
		Name: journal.Configure, Poll: steps.Eager,
		Done: func() bool { return c.Journal.Passed(journal.Configure) || c.Journal.Passed(journal.Publish) },
		Run: func(ctx context.Context) error {
			if _, err := steps.AwaitNode(ctx, c, c.Cluster.API); err != nil {
				// The kubelet has been asking an API server that was not there, and by now waits up to 7s between tries.
				if event.IsWait(err) && !hurried {
					hurried = true
					return cmp.Or(c.Host.Kubelet.Restart(ctx), err)
				}
				return err
			}
			if err := run(ctx, "wait-control-plane", "upload-config", "mark-control-plane", "bootstrap-token", "kubelet-finalize", "addon"); err != nil {
				return err
			}
			return c.Pass(journal.Configure, journal.Mark)
		},
	}
}
