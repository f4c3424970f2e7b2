package steps

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/joinery/joinery/runner/internal/command"
	"github.com/joinery/joinery/runner/internal/cri"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/host"
	"github.com/joinery/joinery/runner/internal/membership"
)

// hostState is what the host steps keep between attempts.
type hostState struct{}

// hostSteps make the operating system fit for kubeadm.
func (n *Node) hostSteps() []engine.Step {
	return []engine.Step{{Name: "host", Limit: limit, Run: n.checkHost}}
}

// checkHost makes sure that the machine is blank and has what kubeadm needs.
func (n *Node) checkHost(ctx context.Context) error {
	for _, check := range []func(context.Context) error{
		n.checkBlank, n.checkClock, n.checkPrograms, n.checkRuntime, n.checkVersions, n.enableKubelet,
	} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkBlank leaves alone a machine that holds what this runner did not put there.
func (n *Node) checkBlank(context.Context) error {
	if n.journal.Passed(stepPreflight) {
		return nil
	}
	if file := n.dir.Owner(n.ca); file != "" {
		return engine.Stop("this machine already belongs to a cluster: it has "+file,
			"nothing was touched; take it out of that cluster and clean it, or use a blank machine")
	}
	if !n.runsEtcd() {
		return nil
	}
	unused, err := n.etcdData.Unused()
	if err == nil && !unused {
		return membership.ErrForeignData
	}
	return err
}

func (n *Node) checkClock(context.Context) error {
	const advice = "check this machine's clock, and that of the machine that made the secrets"
	switch now, ca := time.Now(), n.ca.Cert; {
	case now.Before(ca.NotBefore):
		return engine.Alert("the clock to reach "+ca.NotBefore.Format(time.RFC3339)+", before which the cluster's CA is not valid", advice)
	case now.After(ca.NotAfter):
		return engine.Alert("the clock, by which the cluster's CA expired at "+ca.NotAfter.Format(time.RFC3339), advice)
	default:
		return nil
	}
}

func (n *Node) checkPrograms(context.Context) error {
	var missing []string
	for _, program := range []string{"kubeadm", "kubelet"} {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, program)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return engine.Alert(strings.Join(missing, " and ")+" to be installed",
		"this runner installs nothing; use an image that has Kubernetes "+n.plan.KubernetesVersion+" and containerd, or install them from cloudConfig")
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

func (n *Node) checkVersions(ctx context.Context) error {
	want := parseVersion(n.plan.KubernetesVersion)
	for _, args := range [][]string{{"kubeadm", "version", "-o", "short"}, {"kubelet", "--version"}} {
		output, err := command.Output(ctx, args...)
		if err != nil {
			return err
		}
		have := parseVersion(output)
		mismatch := fmt.Sprintf("%s is version %s, but the spec asks for %s", args[0], have, want)
		if !have.sameMinor(want) {
			return engine.Stop(mismatch, "install that version, then `systemctl restart joinery`; or change kubernetesVersion")
		}
		if have != want {
			n.log.WarnContext(ctx, mismatch)
		}
	}
	return nil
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
