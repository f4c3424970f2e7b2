package steps

import "context"

// preflight runs kubeadm's checks. They fail on what later phases leave, so they
// pass once and are never run again.
func (n *Node) preflight(ctx context.Context) error {
	// The wait for the cluster may have been long, and a volume mounted since.
	if err := n.checkBlank(ctx); err != nil {
		return err
	}
	if err := n.suitKubelet(ctx); err != nil {
		return err
	}
	// A control plane's checks need the CAs, and a worker's fail on one.
	if n.isControlPlane() {
		if err := n.dir.WriteSecrets(n.secretsOnDisk()); err != nil {
			return err
		}
	}
	if err := n.phases(ctx, "preflight"); err != nil {
		n.etcdEndpoint = ""
		_ = n.journal.Update(reconsider) // if it cannot be written, the next start does it
		return err
	}
	return n.journal.Pass(stepPreflight)
}
