package steps

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/machine/semver"
	"github.com/joinery/joinery/runner/plan"
)

// kubeletSettings are those that the machine has to suit.
type kubeletSettings struct {
	CgroupDriver string
	FailSwapOn   bool
}

// suitKubelet sets swap and containerd's cgroup driver. It comes this late because
// a joining machine's kubelet gets its configuration from the cluster, not from the plan.
func (n *Node) suitKubelet(ctx context.Context) error {
	swap, managed := n.system().SwapIsOn(), n.host.containerd != semver.Version{}
	if n.plan.Install != plan.InstallAuto || !swap && !managed {
		return nil
	}
	config, registration := string(n.plan.Kubeadm.Kubelet), n.plan.Kubeadm.Init
	if !n.founds() {
		if _, _, err := n.connect(ctx); err != nil {
			return err
		}
		var published kube.ConfigMap
		if err := n.api.Do(ctx, http.MethodGet, "/api/v1/namespaces/kube-system/configmaps/kubelet-config", nil, &published); err != nil {
			return err
		}
		config, registration = published.Data["kubelet"], n.plan.Kubeadm.Join
	}
	settings := readKubeletSettings(config, registration)

	if swap && settings.FailSwapOn {
		if err := n.system().DisableSwap(ctx); err != nil {
			return err
		}
	}
	if !managed {
		return nil
	}
	if err := n.containerd().MatchCgroupDriver(ctx, n.host.containerd, settings.CgroupDriver == "systemd"); err != nil {
		return err
	}
	return n.containerd().Start(ctx)
}

// readKubeletSettings takes a KubeletConfiguration, in JSON or in YAML as kubeadm
// writes it, and the kubeadm document whose arguments override it.
func readKubeletSettings(config string, registration json.RawMessage) kubeletSettings {
	settings := kubeletSettings{CgroupDriver: "systemd", FailSwapOn: true}
	set := func(name, value string) {
		switch name {
		case "cgroupDriver", "cgroup-driver":
			settings.CgroupDriver = value
		case "failSwapOn", "fail-swap-on":
			settings.FailSwapOn, _ = strconv.ParseBool(value)
		}
	}
	if json.Unmarshal([]byte(config), &settings) != nil {
		for line := range strings.Lines(config) {
			name, value, _ := strings.Cut(line, ":")
			set(name, strings.Trim(value, " \"'\r\n"))
		}
	}
	var node struct {
		NodeRegistration struct {
			KubeletExtraArgs []struct{ Name, Value string }
		}
	}
	_ = json.Unmarshal(registration, &node) // kubeadm reports a wrong shape
	for _, arg := range node.NodeRegistration.KubeletExtraArgs {
		set(strings.ReplaceAll(arg.Name, "_", "-"), arg.Value)
	}
	return settings
}
