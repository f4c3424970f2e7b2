package steps

import (
	"context"

	"github.com/joinery/joinery/runner/internal/machine/host"
)

// resume starts a machine that already has an etcd member, with no API and no
// lock: its vote may be what the API is waiting for.
func (n *Node) resume(ctx context.Context) error {
	if err := n.dir.Release(); err != nil {
		return err
	}
	if err := host.Kubelet.Do(ctx, "start"); err != nil {
		return err
	}
	n.resuming = false
	return nil
}
