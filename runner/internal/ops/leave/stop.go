package leave

import (
	"context"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// StopKubelet also disables it, or a reboot would bring the Node back. The next join enables it.
func (m *member) StopKubelet(ctx context.Context) error {
	if state, err := m.Host.Kubelet.Property(ctx, "LoadState"); err != nil || state == "not-found" {
		return err
	}
	return m.Host.Kubelet.Do(ctx, "disable", "--now")
}

func (m *member) RemovePods(ctx context.Context) error {
	runtime := m.Runtime()
	defer runtime.Close()
	if err := runtime.RemoveAllPods(ctx); err != nil {
		return event.Fail("PodsNotRemoved", "the container runtime does not remove the pods: "+err.Error(), "see `journalctl -u containerd`")
	}
	m.Host.Log.InfoContext(ctx, "stopped the kubelet and every pod")
	return steps.DropVirtualIP(ctx, m.Host, m.address)
}

func (m *member) Clean(ctx context.Context) error {
	// Before its manifest goes, and even if --force went on without the runtime.
	if err := steps.DropVirtualIP(ctx, m.Host, m.address); err != nil {
		return err
	}
	if err := m.Host.Kubernetes.Clean(m.RunsEtcd()); err != nil {
		return err
	}
	if m.RunsEtcd() {
		aside, err := m.EtcdData().SetAside()
		if err != nil {
			return err
		} else if aside != "" {
			m.Host.Log.InfoContext(ctx, "etcd's data is kept in "+aside)
		}
	}
	m.Host.Kubernetes.RemoveSecrets()
	return cleanKubelet(m.Host.Root+kubeadm.KubeletDir, kernelMounts{})
}
