package network

import (
	"net"
	"net/netip"
)

// InterfaceFor names the interface in whose subnet a virtual IP lies, or else the one
// that has the node's own address. It returns nothing if there is neither.
func (l Local) InterfaceFor(virtual, own string) string {
	return chooseInterface(l.Subnets(), virtual, own)
}

// Subnets returns each interface's addresses.
func (Local) Subnets() map[string][]netip.Prefix {
	subnets := map[string][]netip.Prefix{}
	devices, _ := net.Interfaces() // none is an answer too
	for _, device := range devices {
		addresses, _ := device.Addrs() // a pod's interface may have gone meanwhile
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				subnets[device.Name] = append(subnets[device.Name], prefix)
			}
		}
	}
	return subnets
}

func chooseInterface(subnets map[string][]netip.Prefix, virtual, own string) (best string) {
	address, _ := netip.ParseAddr(virtual)
	bestScore := 0
	for name, prefixes := range subnets {
		var onLink, hasOwn int
		for _, prefix := range prefixes {
			// A single address is no subnet: it may be the virtual IP itself.
			if prefix.Contains(address) && !prefix.IsSingleIP() {
				onLink = 2
			}
			if prefix.Addr().String() == own {
				hasOwn = 1
			}
		}
		if score := onLink + hasOwn; score > bestScore || score == bestScore && name < best {
			best, bestScore = name, score
		}
	}
	return best
}
