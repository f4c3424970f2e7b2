package steps

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/joinery/joinery/runner/internal/machine/containerd"
	"github.com/joinery/joinery/runner/internal/machine/semver"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/plan"
)

// KubeletConfig returns the KubeletConfiguration that the kubelet will get, and the kubeadm document whose arguments override it.
type KubeletConfig func(context.Context) (config, registration []byte, err error)

// kubeletSettings are those that the machine has to suit.
type kubeletSettings struct {
	CgroupDriver string `json:"cgroupDriver"`
	FailSwapOn   bool   `json:"failSwapOn"`
}

// suitKubelet sets swap and containerd's cgroup driver. It comes this late because
// a joining machine's kubelet gets its configuration from the cluster, not from the plan.
func suitKubelet(ctx context.Context, c ops.Context, get KubeletConfig) error {
	swap, managed := c.Host.SwapIsOn(), c.Containerd != semver.Version{}
	if c.Plan.Install != plan.InstallAuto || !swap && !managed {
		return nil
	}
	config, registration, err := get(ctx)
	if err != nil {
		return err
	}
	settings := readKubeletSettings(config, registration)
	if swap && settings.FailSwapOn {
		if err := c.Host.DisableSwap(ctx); err != nil {
			return err
		}
	}
	if !managed {
		return nil
	}
	runtime := containerd.Containerd{System: c.Host.System}
	if err := runtime.MatchCgroupDriver(ctx, c.Containerd, settings.CgroupDriver == "systemd"); err != nil {
		return err
	}
	return runtime.Start(ctx)
}

// readKubeletSettings leaves it to kubeadm to report a document of the wrong shape.
func readKubeletSettings(config, registration []byte) kubeletSettings {
	settings := kubeletSettings{CgroupDriver: "systemd", FailSwapOn: true}
	var node struct {
		NodeRegistration struct {
			KubeletExtraArgs []struct{ Name, Value string }
		}
	}
	_, _ = yaml.Unmarshal(config, &settings), json.Unmarshal(registration, &node)
	for _, arg := range node.NodeRegistration.KubeletExtraArgs {
		switch strings.ReplaceAll(arg.Name, "_", "-") {
		case "cgroup-driver":
			settings.CgroupDriver = arg.Value
		case "fail-swap-on":
			settings.FailSwapOn, _ = strconv.ParseBool(arg.Value)
		}
	}
	return settings
}
