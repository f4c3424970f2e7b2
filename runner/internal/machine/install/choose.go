package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/containerd"
	"github.com/joinery/joinery/runner/internal/machine/semver"
)

// pkg is a package, at a version or else at whichever the package manager prefers.
type pkg struct{ name, version string }

func (p pkg) spelled(separator string) string {
	if p.version == "" {
		return p.name
	}
	return p.name + separator + p.version
}

func (p pkg) release() semver.Version { return semver.Parse(p.version) }

// newest returns the latest offer of a package that passes a test. Of one release's builds it takes the first.
func newest(offers []pkg, name string, passes func(semver.Version) bool) (best pkg, found bool) {
	for _, offer := range offers {
		if offer.name == name && passes(offer.release()) && offer.release().Compare(best.release()) > 0 {
			best, found = offer, true
		}
	}
	return best, found
}

// catalogue is what the repositories offer, and why that may not be all.
type catalogue struct {
	offers  []pkg
	trouble error
}

// survey goes on past a repository that fails, which may be one that the node has no use for.
func survey(ctx context.Context, m manager) (c catalogue, err error) {
	c.trouble = m.refresh(ctx)
	c.offers, err = m.offered(ctx, Kubelet, Kubeadm, Kubectl, Containerd, dockersContainerd)
	if err != nil {
		return c, cmp.Or(c.trouble, err)
	}
	return c, nil
}

// lacks blames a repository that failed only if nothing at all is known of the package.
func (c catalogue) lacks(name, wanted, advice string) error {
	latest, found := newest(c.offers, name, func(semver.Version) bool { return true })
	if !found && c.trouble != nil {
		return c.trouble
	}
	has := "none"
	if found {
		has = "nothing later than " + latest.release().String()
	}
	return event.Alert("PackageNotOffered", fmt.Sprintf("a repository to offer %s %s (they have %s)", name, wanted, has), advice)
}

// choose adds the repositories that are needed, and picks a package for each name.
func (i *Installer) choose(ctx context.Context, d distribution, m manager, names []string) (packages []pkg, err error) {
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "kube") }) {
		if err := m.add(ctx, d.kubernetesRepository(i.Host.Packages.Kubernetes, i.minor())); err != nil {
			return nil, err
		}
	}
	mirrored := i.Host.Packages.Containerd.URL != "" && d.docker != ""
	if mirrored && slices.Contains(names, Containerd) {
		if err := m.add(ctx, d.dockerRepository(i.Host.Packages.Containerd)); err != nil {
			return nil, err
		}
	}
	c, err := survey(ctx, m)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		p := pkg{name: name}
		switch name {
		case Containerd:
			if p, err = i.chooseContainerd(ctx, d, m, c, mirrored); err != nil {
				return nil, err
			}
		case Kubelet, Kubeadm, Kubectl:
			var found bool
			if p, found = newest(c.offers, name, func(v semver.Version) bool { return v.String() == i.Kubernetes }); !found {
				return nil, c.lacks(name, i.Kubernetes, "check kubernetesVersion, and that any mirror is up to date")
			}
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// chooseContainerd prefers the distribution's own, unless the spec has a mirror of Docker's.
func (i *Installer) chooseContainerd(ctx context.Context, d distribution, m manager, c catalogue, mirrored bool) (pkg, error) {
	wanted, passes := containerd.Suitable(i.minor()), func(v semver.Version) bool { return containerd.Suits(v, i.minor()) }
	if pin := i.Host.Packages.ContainerdVersion; pin != "" {
		wanted, passes = pin, func(v semver.Version) bool { return strings.HasPrefix(v.String()+".", pin+".") }
	}
	const advice = "put containerd into the image, or set host.packages.containerdVersion to one that is offered"
	if !mirrored {
		if p, found := newest(c.offers, Containerd, passes); found {
			return p, nil
		}
		if d.docker == "" {
			return pkg{}, c.lacks(Containerd, wanted, advice)
		}
		err := m.add(ctx, d.dockerRepository(i.Host.Packages.Containerd))
		if err == nil {
			c, err = survey(ctx, m)
		}
		if err != nil {
			return pkg{}, err
		}
	}
	if p, found := newest(c.offers, dockersContainerd, passes); found {
		return p, nil
	}
	return pkg{}, c.lacks(dockersContainerd, wanted, advice)
}
