package spec

import (
	"net/netip"
	"slices"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// kubeadmServiceRange is what kubeadm uses when the spec has no serviceCIDRs.
var kubeadmServiceRange = netip.MustParsePrefix("10.96.0.0/12")

// addressRange is a valid CIDR and where it is written.
type addressRange struct {
	netip.Prefix
	at yamldoc.Place
}

func checkNetwork(s *Spec, top yamldoc.Place) {
	pods := parseRanges(top.At("network", "podCIDRs"), s.Network.PodCIDRs)
	services := parseRanges(top.At("network", "serviceCIDRs"), s.Network.ServiceCIDRs)
	for _, service := range services {
		checkServiceRange(service)
	}
	if len(s.Network.ServiceCIDRs) == 0 {
		services = []addressRange{{kubeadmServiceRange, top.At("network", "serviceCIDRs")}}
	}
	checkNodeSubnets(s, top, pods)
	for _, pod := range pods {
		for _, service := range services {
			if pod.Overlaps(service.Prefix) {
				service.at.Warnf("the service range %s overlaps the pod range %s, so a pod and a Service may get the same address; move one", service, pod)
			}
		}
	}
	if len(pods) > 0 && len(services) > 0 && pods[0].Addr().Is4() != services[0].Addr().Is4() {
		services[0].at.Warnf("the first service range, %s, and the first pod range, %s, are of different IP families; give both in the same order", services[0], pods[0])
	}

	ranges := slices.Concat(pods, services)
	for _, r := range ranges {
		checkUsable(r)
	}
	checkHostsOutside(top.At("controlPlane", "hosts"), s.ControlPlane.Hosts, ranges)
	for i, pool := range s.Workers {
		checkHostsOutside(top.At("workers").Index(i).At("hosts"), pool.Hosts, ranges)
	}
	if endpoint, err := netip.ParseAddrPort(s.Endpoint); err == nil {
		checkOutside(top.At("endpoint"), endpoint.Addr(), ranges)
	}
	for i, host := range s.ControlPlane.Addresses {
		if address, err := netip.ParseAddr(host); err == nil {
			checkOutside(top.At("controlPlane", "addresses").Index(i), address, ranges)
		}
	}
}

// ownRanges returns those of the pods' and the Services' ranges that can be read, without their places.
func (s *Spec) ownRanges() (ranges []addressRange) {
	if len(s.Network.ServiceCIDRs) == 0 {
		ranges = []addressRange{{Prefix: kubeadmServiceRange}}
	}
	for _, text := range slices.Concat(s.Network.PodCIDRs, s.Network.ServiceCIDRs) {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			ranges = append(ranges, addressRange{Prefix: prefix})
		}
	}
	return ranges
}

func parseRanges(list yamldoc.Place, texts []string) (ranges []addressRange) {
	for i, text := range texts {
		at := list.Index(i)
		prefix, err := netip.ParsePrefix(text)
		sameFamily := func(r addressRange) bool { return r.Addr().Is4() == prefix.Addr().Is4() }
		switch {
		case err != nil || prefix.Addr().Is4In6():
			at.Errorf("expected one range, such as 10.244.0.0/16 or fd00:10:244::/56, found %q", text)
		case prefix != prefix.Masked():
			at.Errorf("%s does not start its range; did you mean %s?", text, prefix.Masked())
		case slices.ContainsFunc(ranges, sameFamily):
			at.Errorf("kubeadm takes one range per IP family, and this is a second; remove one")
		default:
			texts[i] = prefix.String()
			ranges = append(ranges, addressRange{prefix, at})
		}
	}
	return ranges
}

// checkServiceRange applies kubeadm's bounds.
func checkServiceRange(r addressRange) {
	const fewestBits, mostBits = 4, 20
	if length := r.Addr().BitLen(); length-r.Bits() < fewestBits || length-r.Bits() > mostBits {
		r.at.Errorf("kubeadm refuses a service range of this size; use a prefix from /%d to /%d", length-mostBits, length-fewestBits)
	}
}

// checkUsable warns of a range that takes in addresses with a meaning of their own.
func checkUsable(r addressRange) {
	for _, special := range specialRanges {
		if r.Overlaps(netip.MustParsePrefix(special.prefix)) {
			r.at.Warnf("%s overlaps the %s addresses, %s; choose a private range", r, special.name, special.prefix)
			return
		}
	}
}

var specialRanges = []struct{ prefix, name string }{
	{"127.0.0.0/8", "loopback"}, {"169.254.0.0/16", "link-local"}, {"224.0.0.0/4", "multicast"},
	{"::1/128", "loopback"}, {"fe80::/10", "link-local"}, {"ff00::/8", "multicast"},
}

// checkHostsOutside looks at the address that each host's node will have, where the spec gives it.
func checkHostsOutside(list yamldoc.Place, hosts []Machine, ranges []addressRange) {
	for i, host := range hosts {
		if address, err := netip.ParseAddr(host.PrivateAddress); err == nil {
			checkOutside(list.Index(i).At("privateAddress"), address, ranges)
		}
		// SSH may go through a tunnel or a translated address, which the node never sees.
		if address, err := netip.ParseAddr(host.Address); err == nil && host.PrivateAddress == "" {
			if r := slices.IndexFunc(ranges, func(r addressRange) bool { return r.Contains(address) }); r >= 0 {
				list.Index(i).At("address").Warnf("%s is inside the cluster's own range %s; if it is the host's own address, set another range under network", address, ranges[r])
			}
		}
	}
}

func checkOutside(at yamldoc.Place, address netip.Addr, ranges []addressRange) {
	if address.IsLoopback() {
		at.Warnf("%s leads each machine to itself; unless every one runs its own proxy there, give an address that they share", address)
	}
	for _, r := range ranges {
		if r.Contains(address) {
			at.Errorf("%s is inside the cluster's own range %s, where traffic never leaves the cluster; set another range under network", address, r)
		}
	}
}
