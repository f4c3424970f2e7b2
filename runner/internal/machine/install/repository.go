package install

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"runtime"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/download"
	"github.com/joinery/joinery/runner/plan"
)

// The makers' keys are pinned by fingerprint and not carried, since Kubernetes extends its key's life from time to time.
const (
	kubernetesURL = "https://pkgs.k8s.io"
	kubernetesKey = "DE15B14486CD377B9E876E1A234654DA9A296436"
	dockerURL     = "https://download.docker.com"
	dockerDebKey  = "9DC858229FC7DD38854AE2D88D81803C0EBFCD88"
	dockerRPMKey  = "060A61C51B558A7F742B77AAC52FEB6B621E9F35"
)

// rpmArchitecture is this machine's, as rpm calls it.
var rpmArchitecture = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]

// repository is a signed source of packages.
type repository struct {
	// name is its key under host.packages.
	name string
	// suite follows the URL in apt's source line.
	url, suite string
	// Without a key, the one at keyURL is used.
	key, keyURL, fingerprint string
}

func newRepository(name string, mirror plan.Repository, makersKey string) repository {
	r := repository{name: name, key: mirror.Key, fingerprint: mirror.Fingerprint}
	if r.key == "" {
		r.fingerprint = cmp.Or(r.fingerprint, makersKey)
	}
	return r
}

func (d distribution) kubernetesRepository(mirror plan.Repository, minor int) repository {
	r := newRepository("kubernetes", mirror, kubernetesKey)
	base := fmt.Sprintf("%s/core:/stable:/v1.%d", cmp.Or(mirror.URL, kubernetesURL), minor)
	if d.tool == "dnf" {
		r.url, r.keyURL = base+"/rpm/", base+"/rpm/repodata/repomd.xml.key"
	} else {
		r.url, r.suite, r.keyURL = base+"/deb/", "/", base+"/deb/Release.key"
	}
	return r
}

func (d distribution) dockerRepository(mirror plan.Repository) repository {
	base := cmp.Or(mirror.URL, dockerURL) + "/linux/" + d.docker
	r := newRepository("containerd", mirror, dockerDebKey)
	r.url, r.suite = base, d.release+" stable"
	if d.tool == "dnf" {
		r = newRepository("containerd", mirror, dockerRPMKey)
		r.url = base + "/" + d.release + "/" + rpmArchitecture + "/stable"
	}
	r.keyURL = base + "/gpg"
	return r
}

// signingKey returns the key that the repository must be signed with.
func (i *Installer) signingKey(ctx context.Context, r repository) (string, error) {
	field := "host.packages." + r.name
	if r.key != "" {
		key, err := selectKey(r.key, r.fingerprint)
		if err != nil {
			return "", event.PlanInvalid.Stop(fmt.Sprintf("%s.key cannot be used: %v", field, err), "correct it in the spec, and generate the userdata again")
		}
		return key, nil
	}
	served, err := download.Get(ctx, r.keyURL, i.Host)
	if err != nil {
		return "", event.Fail("SigningKeyUnavailable", fmt.Sprintf("cannot download %s: %v", r.keyURL, err),
			"check this machine's route there, and kubernetesVersion, "+field+".url, host.proxy and host.caCertificates in the spec")
	}
	key, err := selectKey(string(served), r.fingerprint)
	if err != nil {
		return "", event.Alert("SigningKeyUnexpected", fmt.Sprintf("%s to serve the expected key: %v", r.keyURL, err),
			"if the repository rightly has another key, give it as "+field+".key or "+field+".fingerprint")
	}
	return key, nil
}

// proxyFor returns the proxy with the mirrors that it excludes named one by one, since apt knows no ranges.
func proxyFor(host plan.Host) plan.Proxy {
	proxy := host.Proxy
	for _, mirror := range []string{host.Packages.Kubernetes.URL, host.Packages.Containerd.URL} {
		if parsed, err := url.Parse(mirror); err == nil && mirror != "" && download.Direct(host.Proxy, parsed.Hostname()) {
			proxy.NoProxy = append([]string{parsed.Hostname()}, proxy.NoProxy...)
		}
	}
	return proxy
}

// needsCAs reports whether anything that the runner sets up is reached over TLS.
func needsCAs(host plan.Host) bool {
	plain := func(r plan.Repository) bool { return strings.HasPrefix(r.URL, "http://") }
	return len(host.CACertificates) > 0 || !plain(host.Packages.Kubernetes) || !plain(host.Packages.Containerd)
}
