package spec

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/joinery/joinery/internal/node/hostport"
	"github.com/joinery/joinery/internal/spec/platform"
	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// KubeVIPImage is the release that the lab runs.
const KubeVIPImage = "ghcr.io/kube-vip/kube-vip:v1.0.0"

// defaultEndpoint lets a spec with a virtual IP leave the endpoint out.
func defaultEndpoint(s *Spec, top yamldoc.Place) {
	vip := s.ControlPlane.VirtualIP
	if vip == nil {
		return
	}
	at := top.At("controlPlane", "virtualIP", "address")
	host, err := hostport.ParseHost(vip.Address)
	if required(at, vip.Address, "address: 192.0.2.10") && (err != nil || net.ParseIP(host) == nil || net.ParseIP(host).IsLoopback()) {
		at.Errorf("expected a free IP address in the control planes' subnet, without a port or a prefix length, found %q", vip.Address)
		host = ""
	}
	vip.Address = host
	// A bad address has been reported, and is no reason to ask for an endpoint too.
	s.Endpoint = cmp.Or(s.Endpoint, host, "invalid")
}

func checkVirtualIP(s *Spec, top yamldoc.Place) {
	at, vip := top.At("controlPlane", "virtualIP"), s.ControlPlane.VirtualIP
	if vip == nil || vip.Address == "" {
		return
	}
	if vip.Interface != "" && !interfaceName.MatchString(vip.Interface) {
		at.At("interface").Errorf("expected one interface's name, such as eth1; leave it out to use the one in the address's subnet")
	}
	if vip.Image = cmp.Or(vip.Image, KubeVIPImage); strings.Contains(vip.Image, "://") || strings.ContainsFunc(vip.Image, unicode.IsSpace) {
		at.At("image").Errorf("expected an image such as %s", KubeVIPImage)
	}
	if target, _ := platform.Lookup(s.Platform); target.Routed {
		at.KeyWarnf("the network of %s does not let a machine take an address by announcing it; use its load balancer", s.Platform)
	}
	s.checkFree(at.At("address"), vip.Address)

	host, port, err := net.SplitHostPort(s.Endpoint)
	switch apiPort := strconv.Itoa(int(s.BindPort())); {
	case err != nil:
	case host == vip.Address && port != apiPort:
		top.At("endpoint").Errorf("a virtual IP leads straight to an API server, which listens on port %s; use that port", apiPort)
	case host != vip.Address && net.ParseIP(host) != nil:
		top.At("endpoint").Warnf("this is not the virtual IP %s, so the machines will not use that; leave endpoint out, or give a name for it", vip.Address)
	case host != vip.Address && port != apiPort:
		top.At("endpoint").Warnf("if this name stands for the virtual IP, its port must be the API servers', %s", apiPort)
	}
}

// checkFree makes sure that nothing else in the spec has an address.
func (s *Spec) checkFree(at yamldoc.Place, address string) {
	taken := slices.Clone(s.ControlPlane.Addresses)
	machines := slices.Clone(s.ControlPlane.Hosts)
	for _, pool := range s.Workers {
		machines = append(machines, pool.Hosts...)
	}
	for _, machine := range machines {
		taken = append(taken, machine.Address, machine.PrivateAddress)
	}
	if slices.Contains(taken, address) {
		at.Errorf("%s is a machine's own address; choose one that no machine has", address)
	}

	if strings.HasPrefix(s.Endpoint, net.JoinHostPort(address, "")) {
		return // checkNetwork has tried it as the endpoint
	}
	checkOutside(at, netip.MustParseAddr(address), s.ownRanges())
}
