package steps

import (
	"context"
	"time"

	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/report"
	"github.com/joinery/joinery/runner/internal/leave"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
)

// StopKubelet also disables it, or a reboot would bring the Node back. The next join enables it.
func (d *departure) StopKubelet(ctx context.Context) error {
	if state, err := host.Kubelet.Property(ctx, "LoadState"); err != nil || state == "not-found" {
		return err
	}
	_, err := command.Output(ctx, "systemctl", "disable", "--now", string(host.Kubelet))
	return err
}

func (d *departure) RemovePods(ctx context.Context) error {
	runtime := d.runtime()
	defer runtime.Close()
	if err := runtime.RemoveAllPods(ctx); err != nil {
		return engine.Fail("the container runtime does not remove the pods: "+err.Error(), "see `journalctl -u containerd`")
	}
	d.log.InfoContext(ctx, "stopped the kubelet and every pod")
	return d.dropVirtualIP(ctx)
}

func (d *departure) Clean(ctx context.Context) error {
	// Before its manifest goes, and even if --force went on without the runtime.
	if err := d.dropVirtualIP(ctx); err != nil {
		return err
	}
	if err := leave.CleanKubernetes(string(d.dir), d.runsEtcd()); err != nil {
		return err
	}
	if d.runsEtcd() {
		aside, err := d.etcdData.SetAside()
		if err != nil {
			return err
		} else if aside != "" {
			d.log.InfoContext(ctx, "etcd's data is kept in "+aside)
		}
	}
	kubeadm.RemoveSecrets()
	return leave.CleanKubelet(kubeadm.KubeletDir, leave.KernelMounts{})
}

// Abandon is Leave for a machine that is not [Built]. Whatever it has of Kubernetes
// is somebody else's, but for the keys that a control plane's preflight needed.
func (n *Node) Abandon(ctx context.Context) error {
	kubeadm.RemoveSecrets()
	if n.name = n.journal.State().Name; n.name == "" {
		return nil
	}
	if n.hasSecrets() {
		n.dropLeases(ctx)
	}
	ca, err := pki.Parse(n.plan.Secrets.CA)
	if err != nil || !n.isControlPlane() || n.dir.Owner(ca) != "" {
		return err
	}
	return leave.CleanAuthorities(string(n.dir), n.secretsOnDisk())
}

// dropLeases is best effort: one that is left behind runs out.
func (n *Node) dropLeases(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	id := n.journal.State().ID
	(&claim.Claim{Cluster: n.api, Name: n.name, ID: id}).Release(ctx)
	(&report.Store{Leases: n.api}).Withdraw(ctx, id)
}
