package install

import (
	"cmp"
	"fmt"
	"net/url"
	"runtime"
	"strings"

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

// laterMinors are five years of Kubernetes.
const laterMinors = 15

// rpmArchitecture is this machine's, as rpm calls it.
var rpmArchitecture = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]

// repository is a signed source of packages.
type repository struct {
	// name is its key under host.packages.
	name string
	// suite follows the URL in apt's source line.
	url, suite string
	// Without a key, the first of keyURLs is used. All may have a renewal of one that has expired.
	key, fingerprint string
	keyURLs          []string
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
	format, keyFile := "deb", "Release.key"
	if r.suite = "/"; d.tool == "dnf" {
		format, keyFile, r.suite = "rpm", "repodata/repomd.xml.key", ""
	}
	urlOf := func(minor int) string {
		return fmt.Sprintf("%s/core:/stable:/v1.%d/%s/", cmp.Or(mirror.URL, kubernetesURL), minor, format)
	}
	r.url = urlOf(minor)
	// All minor versions share one key, and a retired one's copy is not renewed.
	for later := range laterMinors + 1 {
		r.keyURLs = append(r.keyURLs, urlOf(minor+later)+keyFile)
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
	r.keyURLs = []string{base + "/gpg"}
	return r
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
