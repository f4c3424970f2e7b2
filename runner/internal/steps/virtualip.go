package steps

import (
	"cmp"
	"context"
	"net/http"
	"os"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/kubevip"
	"github.com/joinery/joinery/runner/plan"
)

const kubeVIPAdvice = "see kube-vip's log under /var/log/pods, and `journalctl -u kubelet`"

func (n *Node) virtualIP() *plan.VirtualIP {
	if !n.isControlPlane() {
		return nil
	}
	return n.plan.ControlPlane.VirtualIP
}

// earlyVirtualIPSteps put the founder behind the endpoint as soon as its API serves,
// so that another would-be founder finds it there.
func (n *Node) earlyVirtualIPSteps() []engine.Step {
	if n.virtualIP() == nil {
		return nil
	}
	return []engine.Step{{
		Name: "virtual-ip-start", Limit: limit,
		Done: func() bool {
			_, err := os.Stat(kubevip.ManifestPath)
			return err == nil || n.journal.Passed(stepConfigure)
		},
		Run: func(context.Context) error { return n.writeKubeVIP(kubevip.SuperAdmin) },
	}}
}

// virtualIPSteps come once the machine's API server is fit to take the whole cluster's traffic.
func (n *Node) virtualIPSteps() []engine.Step {
	if n.virtualIP() == nil {
		return nil
	}
	return []engine.Step{{Name: "virtual-ip", Limit: limit, Run: n.settleVirtualIP}}
}

// settleVirtualIP runs kube-vip on admin.conf, which a founder's did not have the rights for at first.
func (n *Node) settleVirtualIP(ctx context.Context) error {
	if err := n.writeKubeVIP(kubevip.Admin); err != nil {
		return err
	}
	var pod kubevip.Pod
	if err := n.api.Do(ctx, http.MethodGet, kubevip.MirrorPath(n.name), nil, &pod); err != nil && !kube.IsNotFound(err) {
		return err
	}
	if !pod.Settled() {
		return cmp.Or(n.nudgeKubelet(ctx), engine.Wait("kube-vip to run on this machine", kubeVIPAdvice))
	}
	address := n.virtualIP().Address
	if err := n.api.Check(ctx, n.apiServerAt(address)); err != nil {
		return engine.Wait("the virtual IP "+address+" ("+rest.Reason(err)+")", "check that no other machine has that address; "+kubeVIPAdvice)
	}
	return nil
}

func (n *Node) writeKubeVIP(kubeconfig string) error {
	vip := n.virtualIP()
	device := cmp.Or(vip.Interface, host.InterfaceFor(vip.Address, n.address))
	if device == "" {
		return engine.Alert("an interface for the virtual IP "+vip.Address, "set controlPlane.virtualIP.interface")
	}
	manifest, err := kubevip.Settings{
		Image: vip.Image, PullPolicy: n.kubeadm.Settings.PullPolicy, Address: vip.Address, Interface: device,
		Node: n.name, Host: n.address, Port: n.kubeadm.Settings.APIPort, Kubeconfig: kubeconfig,
	}.Manifest()
	if err != nil {
		return err
	}
	return atomicfile.Ensure(kubevip.ManifestPath, manifest, 0o600)
}
