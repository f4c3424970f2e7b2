package steps

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/runner/internal/command"
	"github.com/joinery/joinery/runner/internal/cri"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/host"
	"github.com/joinery/joinery/runner/internal/install"
	"github.com/joinery/joinery/runner/internal/membership"
	"github.com/joinery/joinery/runner/internal/semver"
	"github.com/joinery/joinery/runner/internal/system"
	"github.com/joinery/joinery/runner/plan"
)

// installLimit leaves room for a slow mirror.
const installLimit = 15 * time.Minute

// hostState is what the host steps keep between attempts.
type hostState struct {
	installer *install.Installer
	// images are those that kubeadm names.
	images []string
	// containerd is its version, if it is the runtime and the runner may set it up.
	containerd      semver.Version
	containerdReady bool
}

// hostSteps make the operating system fit for kubeadm.
func (n *Node) hostSteps() []engine.Step {
	if n.plan.Install != plan.InstallAuto {
		return []engine.Step{{Name: "host", Limit: limit, Run: inTurn(n.checkBlank, n.checkClock, n.checkComplete, n.checkReady)}}
	}
	return []engine.Step{
		{Name: "host", Limit: limit, Run: inTurn(n.checkBlank, n.checkClock, n.checkInstallable)},
		{Name: "system", Limit: installLimit, Run: inTurn(n.prepareSecurity, n.prepareKernel, n.prepareTrust)},
		{Name: "packages", Limit: installLimit, Run: n.installPackages},
		{Name: "runtime", Limit: limit, Run: inTurn(n.prepareContainerd, n.checkReady)},
	}
}

func inTurn(parts ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, part := range parts {
			if err := part(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

func (n *Node) system() system.System { return system.Local(n.log) }

// hostSettings returns the plan's, with what only this machine knows kept from the proxy.
func (n *Node) hostSettings() plan.Host {
	settings := n.plan.Host
	endpoint, _, _ := net.SplitHostPort(n.plan.Endpoint)
	direct := slices.Clone(settings.Proxy.NoProxy)
	for _, entry := range slices.Concat([]string{endpoint, n.name, n.address}, n.nodeIPs, n.plan.Identity.AddressRanges) {
		if !slices.Contains(direct, entry) {
			direct = append(direct, entry)
		}
	}
	settings.Proxy.NoProxy = direct
	return settings
}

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
