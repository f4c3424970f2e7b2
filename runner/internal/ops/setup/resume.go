package setup

import (
	"context"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
)

// resume starts a machine that already has an etcd member, with no API and no
// lock: its vote may be what the API is waiting for.
func resume(e ops.Env) engine.Step {
	return engine.Step{
		Name: "resume", Once: true,
		Done: func() bool {
			return !e.ControlPlane() || !e.Host.Kubernetes.HasEtcd() || !e.Journal.Passed(journal.KubeletStart)
		},
		Run: func(ctx context.Context) error {
			if !ops.MustLookFirst(e.Journal, e.Host) {
				if err := e.Host.Kubernetes.Release(); err != nil {
					return err
				}
			}
			return e.Host.Kubelet.Do(ctx, "start")
		},
	}
}
