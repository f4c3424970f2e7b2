package spec

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/node/hostport"
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// local is the machine itself and the clouds' metadata services.
var local = []string{"localhost", "127.0.0.1", "::1", "169.254.169.254", "fd00:ec2::254"}

func checkProxy(at yamldoc.Place, proxy *plan.Proxy) {
	const example = "http://proxy.example.com:3128"
	if !at.At("url").Exists() && len(proxy.NoProxy) == 0 || !required(at.At("url"), proxy.URL, "url: "+example) {
		return
	}
	checkURL(at.At("url"), proxy.URL, example)
	if parsed, err := url.Parse(proxy.URL); err == nil && parsed.Host != "" {
		if strings.Trim(parsed.Path, "/") != "" || strings.ContainsAny(proxy.URL, "?#") {
			at.At("url").Errorf("a proxy's URL ends with its port; percent-encode any /, ? or # in the password")
		}
		// curl would assume 1080, and the others the scheme's port.
		if parsed.Port() == "" {
			parsed.Host = net.JoinHostPort(parsed.Hostname(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
		}
		parsed.Path = ""
		proxy.URL = parsed.String()
	}
	for i, text := range proxy.NoProxy {
		var ok bool
		if proxy.NoProxy[i], ok = parseExclusion(text); !ok {
			at.At("noProxy").Index(i).Errorf("expected one name, address or range, without a scheme or port, such as example.com or 10.0.0.0/8")
		}
	}
}

// parseExclusion returns the spelling that Go, curl, wget and apt agree on.
func parseExclusion(text string) (string, bool) {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.Masked().String(), true
	}
	host, err := hostport.ParseHost(strings.TrimPrefix(strings.TrimPrefix(text, "*."), "."))
	return host, err == nil
}

// noProxy lists what must not go through the proxy. It holds nothing of any pool, whose
// changes must not reach the control planes' userdata. The runner adds its own machine.
func (s *Spec) noProxy() (list []string) {
	services := s.Network.ServiceCIDRs
	if len(services) == 0 {
		services = []string{kubeadmServiceRange.String()}
	}
	endpoint, _, _ := net.SplitHostPort(s.Endpoint) // empty if it is deferred
	names := []string{".svc", "." + cmp.Or(s.Kubeadm.Cluster.Networking.DNSDomain, "cluster.local"), endpoint}
	for _, entry := range slices.Concat(local, names, s.Network.PodCIDRs, services,
		s.ControlPlane.Addresses, s.Node.AddressRanges, s.ControlPlane.Node.AddressRanges, s.Host.Proxy.NoProxy) {
		if entry != "" && !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	return list
}
