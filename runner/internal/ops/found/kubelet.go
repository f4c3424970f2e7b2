package found

import (
	"context"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// finalizeKubelet puts the kubelet on the certificate that it renews itself. That restarts it, which is
// welcome just now: it has been asking an API server that was not there, and waits ever longer between tries.
func finalizeKubelet(c ops.Context, run steps.Phases) engine.Step {
	return engine.Step{
		Name: "kubelet-finalize", Once: true,
		Done: func() bool {
			_, err := c.Host.Kubernetes.KubeletCert()
			return err == nil || c.Journal.Passed(journal.Mark)
		},
		Run: func(ctx context.Context) error {
			c.Host.Kubelet.NoteRestart()
			return run(ctx, "kubelet-finalize")
		},
	}
}

// withSocketNoted also tells kubeadm's later runs where this Node's runtime is. Up to 1.33 that
// is an annotation, which `kubeadm init` gives only to the Node that uploads the configuration.
func withSocketNoted(c ops.Context, run steps.Phases) steps.Phases {
	return func(ctx context.Context, names ...string) error {
		if !c.Host.Exists(kubeadm.KubeletDir + "/instance-config.yaml") {
			if err := c.Cluster.API.AnnotateNode(ctx, c.Self.Name, "kubeadm.alpha.kubernetes.io/cri-socket", "unix://"+c.RuntimeSocket()); err != nil {
				return err
			}
		}
		return run(ctx, names...)
	}
}
