package spec

import (
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// Host says what the runner may do to the operating system, and where it gets things.
type Host struct {
	Install  string        `json:"install"`
	Packages plan.Packages `json:"packages"`
	// ImageRepository is short for kubeadm.clusterConfiguration.imageRepository.
	ImageRepository string              `json:"imageRepository"`
	RegistryMirrors map[string][]string `json:"registryMirrors"`
	// CACertificates holds, after [Parse], one certificate in each item.
	CACertificates []string   `json:"caCertificates"`
	Proxy          plan.Proxy `json:"proxy"`
	SELinux        string     `json:"selinux"`
	Firewalld      string     `json:"firewalld"`
}

func checkHost(s *Spec, top yamldoc.Place) {
	at, host := top.At("host"), &s.Host
	oneOf(at.At("install"), host.Install, plan.InstallAuto, plan.InstallNever)
	if at.At("selinux").Exists() {
		oneOf(at.At("selinux"), host.SELinux, plan.Permissive, plan.Keep)
	}
	if at.At("firewalld").Exists() {
		oneOf(at.At("firewalld"), host.Firewalld, plan.Disable, plan.Keep)
	}
	checkPackages(at.At("packages"), &host.Packages)
	checkImageRepository(s, at.At("imageRepository"))
	checkRegistryMirrors(at.At("registryMirrors"), host.RegistryMirrors)
	host.CACertificates = splitCertificates(at.At("caCertificates"), host.CACertificates)
	checkProxy(at.At("proxy"), &host.Proxy)
	if host.Install == plan.InstallNever {
		checkUntouched(at, host)
	}
}

// checkUntouched finds settings that the runner would have to change the machine for.
func checkUntouched(at yamldoc.Place, host *Host) {
	for _, setting := range []struct {
		key     string
		changes bool
	}{
		{"packages", host.Packages != plan.Packages{}},
		{"registryMirrors", len(host.RegistryMirrors) > 0},
		{"selinux", host.SELinux == plan.Permissive},
		{"firewalld", host.Firewalld == plan.Disable},
	} {
		if setting.changes {
			at.At(setting.key).KeyErrorf("with install: never the runner does not change the machine; remove this, or set install: auto")
		}
	}
	const partly = "with install: never this serves only Joinery's own downloads; set containerd up in the image, or set install: auto"
	if host.Proxy.URL != "" {
		at.At("proxy", "url").Warnf(partly)
	}
	if len(host.CACertificates) > 0 {
		at.At("caCertificates").Index(0).Warnf(partly)
	}
}

// HostPlan returns the host block as the runner takes it.
func (s *Spec) HostPlan() plan.Host {
	host := plan.Host{Packages: s.Host.Packages, SELinux: s.Host.SELinux, Firewalld: s.Host.Firewalld}
	// An empty list or map would put a host block into a plan that has no use for one.
	if len(s.Host.RegistryMirrors) > 0 {
		host.RegistryMirrors = s.Host.RegistryMirrors
	}
	if len(s.Host.CACertificates) > 0 {
		host.CACertificates = s.Host.CACertificates
	}
	if s.Host.Proxy.URL != "" {
		host.Proxy = plan.Proxy{URL: s.Host.Proxy.URL, NoProxy: s.noProxy()}
	}
	return host
}
