package steps

import (
	"cmp"
	"context"
	"errors"

	"github.com/joinery/joinery/runner/internal/engine"
)

// configure runs the rest of `kubeadm init`, against the founder's own API server.
func (n *Node) configure(ctx context.Context) error {
	if _, err := n.awaitNode(ctx, n.api); err != nil {
		// The kubelet has been asking an API server that was not there, and by now waits up to 7s between tries.
		if errors.As(err, new(*engine.Waiting)) && !n.kubeletHurried {
			n.kubeletHurried = true
			return cmp.Or(n.restartKubelet(ctx), err)
		}
		return err
	}
	err := n.phases(ctx, "wait-control-plane", "upload-config", "mark-control-plane", "bootstrap-token", "kubelet-finalize", "addon")
	if err != nil {
		return err
	}
	return n.pass(stepConfigure)
}
