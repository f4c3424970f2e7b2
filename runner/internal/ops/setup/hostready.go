package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/cri"
	"github.com/joinery/joinery/runner/internal/machine/semver"
)

// checkReady makes sure that what is installed works and is of the right version.
func (h host) checkReady(ctx context.Context) error {
	if err := h.checkRuntime(ctx); err != nil {
		return err
	}
	differences, err := h.checkVersions(ctx)
	if err != nil {
		return err
	}
	for _, difference := range differences {
		h.Host.Log.WarnContext(ctx, difference)
	}
	return h.enableKubelet(ctx)
}

func (h host) checkRuntime(ctx context.Context) error {
	runtime := h.Runtime()
	defer runtime.Close()
	switch err := runtime.Ping(ctx); {
	case errors.Is(err, cri.ErrDisabled):
		return event.Alert("CRIDisabled", "the container runtime at "+h.RuntimeSocket()+" to serve CRI",
			`take "cri" out of disabled_plugins in /etc/containerd/config.toml, and restart containerd`)
	case err != nil:
		return event.Wait("RuntimeNotRunning", "the container runtime at "+h.RuntimeSocket(), "see `systemctl status containerd`")
	default:
		return nil
	}
}

// checkVersions stops at a program of another minor version, and describes those of another patch.
func (h host) checkVersions(ctx context.Context) (differences []string, err error) {
	want := semver.Find(h.Plan.KubernetesVersion)
	for _, args := range [][]string{{"kubeadm", "version", "-o", "short"}, {"kubelet", "--version"}} {
		if !h.Host.Has(args[0]) {
			continue
		}
		output, err := h.Host.Run(ctx, args...)
		if err != nil {
			return nil, err
		}
		have := semver.Find(output)
		mismatch := fmt.Sprintf("%s is version %s, but the spec asks for %s", args[0], have, want)
		if !have.SameMinor(want) {
			return nil, event.VersionMismatch.Stop(mismatch, "install that version, then `systemctl restart joinery`; or change kubernetesVersion")
		}
		if have != want {
			differences = append(differences, mismatch)
		}
	}
	return differences, nil
}

// enableKubelet does what kubeadm never does, and without which a node would not come back from a reboot.
func (h host) enableKubelet(ctx context.Context) error {
	switch state, err := h.Host.Kubelet.Property(ctx, "UnitFileState"); {
	case err != nil:
		return err
	case state == "" || strings.HasPrefix(state, "masked"):
		return event.Alert("KubeletUnitMissing", "kubelet.service, which is missing or masked", "install the kubelet's package, or `systemctl unmask kubelet`")
	case state == "disabled" || state == "enabled-runtime":
		return h.Host.Kubelet.Do(ctx, "enable")
	default:
		return nil
	}
}
