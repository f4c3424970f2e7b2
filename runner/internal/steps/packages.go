package steps

import (
	"context"
	"slices"
	"strings"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/containerd"
	"github.com/joinery/joinery/runner/internal/machine/install"
	"github.com/joinery/joinery/runner/internal/machine/system"
)

func (n *Node) installer() *install.Installer {
	if n.host.installer == nil {
		n.host.installer = &install.Installer{System: n.system(), Host: n.hostSettings(), Kubernetes: n.plan.KubernetesVersion}
	}
	return n.host.installer
}

// missingPackages lists what the machine lacks. That is nothing if it can join as it is:
// kubectl and the CNI plugins only come along with the rest.
func missingPackages(s system.System, needsContainerd, needsKubectl bool) (names []string) {
	for _, program := range []string{install.Containerd, install.Kubelet, install.Kubeadm} {
		if !s.Has(program) && (program != install.Containerd || needsContainerd) {
			names = append(names, program)
		}
	}
	bare := slices.Contains(names, install.Kubelet) || slices.Contains(names, install.Kubeadm)
	if !s.Has(install.Kubectl) && (bare || needsKubectl) {
		names = append(names, install.Kubectl)
	}
	if bare && !hasPlugins(s, containerd.PluginDir) && !hasPlugins(s, containerd.DistributionPluginDirs...) {
		names = append(names, install.CNIPlugins)
	}
	return names
}

func hasPlugins(s system.System, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return s.Exists(dir + "/loopback") })
}

func (n *Node) missingPackages(ctx context.Context) []string {
	// A containerd that answers is there, wherever its program is.
	needsContainerd := n.usesContainerd() && !n.system().Has(install.Containerd) && n.checkRuntime(ctx) != nil
	return missingPackages(n.system(), needsContainerd, len(n.plan.Addons) > 0)
}

// installs reports whether the packages step has work to do.
func (n *Node) installs(ctx context.Context) bool {
	return len(n.installer().Unfinished()) > 0 || len(n.missingPackages(ctx)) > 0
}

// checkComplete names all that is missing at once. Only a missing package holds the machine
// back: kubeadm checks the rest, and can be told not to.
func (n *Node) checkComplete(ctx context.Context) error {
	packages := n.missingPackages(ctx)
	if len(packages) == 0 {
		return nil
	}
	missing := slices.Concat(packages, n.kernel().Missing())
	if n.system().SwapIsOn() {
		missing = append(missing, "swap turned off")
	}
	return engine.Alert("what this machine lacks: "+strings.Join(missing, ", "),
		"host.install is never; set it to auto, use an image that has Kubernetes "+n.plan.KubernetesVersion+" and containerd, or add these from cloudConfig")
}

// checkInstallable finds, before anything is changed, what would make the changes useless.
func (n *Node) checkInstallable(ctx context.Context) error {
	if len(n.installer().Unfinished()) > 0 {
		return nil
	}
	if _, err := n.checkVersions(ctx); err != nil {
		return err
	}
	if missing := n.missingPackages(ctx); len(missing) > 0 {
		return n.installer().Check(missing)
	}
	return nil
}

func (n *Node) installPackages(ctx context.Context) error {
	if !n.installs(ctx) {
		return nil
	}
	if err := n.installer().EnsureTrustStore(ctx); err != nil {
		return err
	}
	return n.installer().Install(ctx, n.missingPackages(ctx))
}
