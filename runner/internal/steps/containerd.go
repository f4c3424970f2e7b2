package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/containerd"
	"github.com/joinery/joinery/runner/internal/machine/install"
	"github.com/joinery/joinery/runner/internal/machine/semver"
)

func (n *Node) containerd() containerd.Containerd { return containerd.Containerd{System: n.system()} }

// usesContainerd is false if the spec or the image has chosen another runtime.
func (n *Node) usesContainerd() bool {
	s := n.system()
	if n.kubeadm.Settings.CRISocket == "" && !s.Has(install.Containerd) && (s.Has("crio") || s.Has("cri-dockerd")) {
		return false
	}
	return strings.TrimPrefix(n.runtime().Socket, "/var") == "/run/containerd/containerd.sock"
}

// prepareContainerd never replaces a containerd that is there, whatever its version.
func (n *Node) prepareContainerd(ctx context.Context) error {
	if n.host.containerdReady {
		return nil
	}
	c, settings := n.containerd(), n.hostSettings()
	if !n.usesContainerd() || !c.Has(install.Containerd) {
		if settings.Proxy.URL != "" || len(settings.RegistryMirrors) > 0 {
			n.log.WarnContext(ctx, "the runner sets up only containerd; give the runtime at "+n.runtime().Socket+" its proxy and mirrors yourself")
		}
		n.host.containerdReady = true
		return n.installer().Configured()
	}
	version, err := c.Version(ctx)
	if err != nil {
		return err
	}
	needs, err := n.containerdNeeds(ctx)
	if err != nil {
		return err
	}
	if err := c.Configure(ctx, version, needs); err != nil {
		return err
	}
	if err := c.SetProxy(settings.Proxy); err != nil {
		return err
	}
	if err := c.Start(ctx); err != nil {
		return err
	}
	if minor := semver.Find(n.plan.KubernetesVersion).Minor; version != (semver.Version{}) && !containerd.Suits(version, minor) {
		n.log.WarnContext(ctx, fmt.Sprintf("containerd is version %s; its makers recommend %s for Kubernetes 1.%d", version, containerd.Suitable(minor), minor))
	}
	if err := n.installer().Configured(); err != nil {
		return err
	}
	n.host.containerd, n.host.containerdReady = version, true
	return nil
}

func (n *Node) containerdNeeds(ctx context.Context) (containerd.Needs, error) {
	needs := containerd.Needs{
		Fresh:      n.installer().Fresh(),
		HasPlugins: hasPlugins(n.system(), containerd.PluginDir),
		Mirrors:    n.plan.Host.RegistryMirrors,
	}
	// If nothing is pulled, then the image that containerd names may be the only one there is.
	if n.kubeadm.Settings.PullPolicy == "Never" && !needs.Fresh {
		return needs, nil
	}
	images, err := n.listImages(ctx)
	if i := slices.IndexFunc(images, isPause); i >= 0 {
		needs.Pause = images[i]
	}
	return needs, err
}
