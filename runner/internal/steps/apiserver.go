package steps

import (
	"context"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
)

const apiServerAdvice = "see `journalctl -u kubelet`, and the logs of etcd and kube-apiserver under /var/log/pods"

// awaitAPIServer waits until this machine's own API server is ready.
func (n *Node) awaitAPIServer(ctx context.Context) error {
	if err := n.dir.Release(); err != nil {
		return err
	}
	if kube.At(n.rest, n.apiServerAt(n.address)).Ready(ctx) == nil {
		return nil
	}
	if !rest.Listening(ctx, n.address, n.kubeadm.Settings.APIPort) {
		if err := n.nudgeKubelet(ctx); err != nil {
			return err
		}
	}
	return engine.Wait("this machine's API server to be ready", apiServerAdvice)
}
