package steps

import (
	"context"
	"net"
	"slices"
	"time"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/install"
	"github.com/joinery/joinery/runner/internal/machine/semver"
	"github.com/joinery/joinery/runner/internal/machine/system"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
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
