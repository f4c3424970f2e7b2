package steps

import (
	"context"
	"strings"
)

func (n *Node) prepared() bool { return n.journal.Passed(stepPrepare) && n.dir.Intact(n.runsEtcd()) }

// prepare writes a control plane's certificates, kubeconfigs and manifests.
func (n *Node) prepare(ctx context.Context) error {
	if err := n.journal.Forget(stepPrepare); err != nil {
		return err
	}
	if err := n.dir.WriteSecrets(n.secretsOnDisk()); err != nil {
		return err
	}
	removed, err := n.dir.RemoveDamaged(n.runsEtcd())
	if err != nil {
		return err
	}
	if len(removed) > 0 {
		n.log.InfoContext(ctx, "making damaged files again: "+strings.Join(removed, ", "))
	}

	phases := []string{"control-plane-prepare"}
	if n.founds() {
		phases = []string{"certs", "kubeconfig", "etcd", "control-plane"}
	}
	if err := n.phases(ctx, phases...); err != nil {
		return err
	}
	if n.runsEtcd() && !n.dir.HasEtcd() {
		if err := n.dir.HoldBack(); err != nil {
			return err
		}
	}
	if n.journal.Passed(stepKubeletStart) {
		if err := n.restartKubelet(ctx); err != nil {
			return err
		}
	}
	return n.pass(stepPrepare)
}
