// Package found is the operation that makes a cluster of the first control plane.
package found

import (
	"context"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
	"github.com/joinery/joinery/runner/plan"
)

// Applies reports whether a machine founds, or has yet to decide. One that has seen the
// cluster, even under an earlier plan, has nothing left to decide.
func Applies(e ops.Env) bool {
	state := e.Journal.State()
	return e.Plan.Role == plan.FirstControlPlane && (e.Founds() || state.Decision == "" && state.ClusterUID == "")
}

// Run founds the cluster. It returns [engine.ErrMoot] if that exists already, and the machine is to join it.
func Run(ctx context.Context, e *engine.Engine, c ops.Context, progress *ops.Progress) (err error) {
	if c.Env, err = c.WithSettings(true); err != nil {
		return err
	}
	kubeadm := phases(c)
	return e.Run(ctx, append([]engine.Step{
		decide(c),
		preflight(c),
		steps.Prepare(c, kubeadm, "certs", "kubeconfig", "etcd", "control-plane"),
		steps.StartKubelet(c, kubeadm),
		startVirtualIP(c),
		steps.APIServer(c),
		configure(c, kubeadm),
		steps.Mark(c, kubeadm, "mark-control-plane"),
		steps.VirtualIP(c),
		publish(c, progress.AwaitFirst),
	}, steps.Ending(c, c.Cluster.Joiner().Confirm)...)...)
}
