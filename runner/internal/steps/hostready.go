package steps

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/internal/machine/cri"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/semver"
)

// checkReady makes sure that what is installed works and is of the right version.
func (n *Node) checkReady(ctx context.Context) error {
	if err := n.checkRuntime(ctx); err != nil {
		return err
	}
	differences, err := n.checkVersions(ctx)
	if err != nil {
		return err
	}
	for _, difference := range differences {
		n.log.WarnContext(ctx, difference)
	}
	return n.enableKubelet(ctx)
}

func (n *Node) checkRuntime(ctx context.Context) error {
	runtime := n.runtime()
	defer runtime.Close()
	switch err := runtime.Ping(ctx); {
	case errors.Is(err, cri.ErrDisabled):
		return engine.Alert("the container runtime at "+runtime.Socket+" to serve CRI",
			`take "cri" out of disabled_plugins in /etc/containerd/config.toml, and restart containerd`)
	case err != nil:
		return engine.Wait("the container runtime at "+runtime.Socket, "see `systemctl status containerd`")
	default:
		return nil
	}
}

// checkVersions stops at a program of another minor version, and describes those of another patch.
func (n *Node) checkVersions(ctx context.Context) (differences []string, err error) {
	want := semver.Find(n.plan.KubernetesVersion)
	for _, args := range [][]string{{"kubeadm", "version", "-o", "short"}, {"kubelet", "--version"}} {
		if !n.system().Has(args[0]) {
			continue
		}
		output, err := command.Output(ctx, args...)
		if err != nil {
			return nil, err
		}
		have := semver.Find(output)
		mismatch := fmt.Sprintf("%s is version %s, but the spec asks for %s", args[0], have, want)
		if !have.SameMinor(want) {
			return nil, engine.Stop(mismatch, "install that version, then `systemctl restart joinery`; or change kubernetesVersion")
		}
		if have != want {
			differences = append(differences, mismatch)
		}
	}
	return differences, nil
}

// enableKubelet does what kubeadm never does, and without which a node would not come back from a reboot.
func (n *Node) enableKubelet(ctx context.Context) error {
	switch state, err := host.Kubelet.Property(ctx, "UnitFileState"); {
	case err != nil:
		return err
	case state == "" || strings.HasPrefix(state, "masked"):
		return engine.Alert("kubelet.service, which is missing or masked", "install the kubelet's package, or `systemctl unmask kubelet`")
	case state == "disabled" || state == "enabled-runtime":
		return host.Kubelet.Do(ctx, "enable")
	default:
		return nil
	}
}
