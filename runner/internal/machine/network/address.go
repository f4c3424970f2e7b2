// Package network looks at this machine's addresses and ports.
package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/plan"
)

// Local is this machine's network.
type Local struct{}

// Listening reports whether a port accepts connections.
func (Local) Listening(ctx context.Context, address, port string) bool {
	return rest.Listening(ctx, address, port)
}

// Address returns the address of one family that the node should go by. Nothing is sent to find out.
func (Local) Address(want plan.Identity, family plan.Family, endpoint string) (string, error) {
	// Reserved for documentation, so only a default route leads there.
	targets := []string{"198.51.100.1:9", "[2001:db8::1]:9"}
	target, err := netip.ParseAddrPort(endpoint)
	if err == nil {
		targets = slices.Insert(targets, 0, endpoint)
	}
	seen := addresses{routed: sources(targets), endpoint: target.Addr()}
	if seen.assigned, err = assigned(want.Interface); err != nil {
		return "", err
	}
	return seen.choose(want, family)
}

// addresses is what the machine has.
type addresses struct {
	// routed are those on the way to the endpoint, then those of the default routes.
	routed []netip.Addr
	// assigned are those of the interface asked for, or of all.
	assigned []netip.Addr
	endpoint netip.Addr
}

func (a addresses) choose(want plan.Identity, family plan.Family) (string, error) {
	inFamily := func(address netip.Addr) bool { return address.Is6() == (family == plan.IPv6) }
	var ranges []netip.Prefix
	for _, text := range want.AddressRanges {
		if prefix, err := netip.ParsePrefix(text); err == nil && inFamily(prefix.Addr()) {
			ranges = append(ranges, prefix)
		}
	}

	candidates, where := a.routed, "with a default route, or a route to the endpoint"
	if want.Interface != "" || len(ranges) > 0 {
		candidates, where = slices.Concat(a.routed, a.assigned), ""
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(address netip.Addr) bool {
		return !inFamily(address) || !address.IsGlobalUnicast() || !slices.Contains(a.assigned, address)
	})
	if want.Interface != "" {
		where = "on " + want.Interface
	}
	if len(ranges) > 0 {
		candidates, where = within(ranges, candidates), fmt.Sprint(where, " in ", ranges)
	}
	if len(candidates) == 0 {
		return "", fmt.Errorf("it has no %s address %s", family, strings.TrimSpace(where))
	}
	// The endpoint may be a virtual IP that moves on, so it is the last resort.
	return candidates[max(0, slices.IndexFunc(candidates, func(c netip.Addr) bool { return c != a.endpoint }))].String(), nil
}

// within returns the addresses that are in the ranges, those of the first range first.
func within(ranges []netip.Prefix, all []netip.Addr) (found []netip.Addr) {
	for _, prefix := range ranges {
		for _, address := range all {
			if prefix.Contains(address) {
				found = append(found, address)
			}
		}
	}
	return found
}

// sources returns the addresses from which the kernel would reach the targets.
func sources(targets []string) (found []netip.Addr) {
	for _, target := range targets {
		conn, err := net.Dial("udp", target)
		if err != nil {
			continue
		}
		if local, err := netip.ParseAddrPort(conn.LocalAddr().String()); err == nil {
			found = append(found, local.Addr().Unmap())
		}
		_ = conn.Close()
	}
	return found
}

// assigned returns the addresses of an interface, or of all if it has no name.
func assigned(name string) (found []netip.Addr, err error) {
	list := net.InterfaceAddrs
	if name != "" {
		device, err := net.InterfaceByName(name)
		if err != nil {
			return nil, fmt.Errorf("it has no interface %s", name)
		}
		list = device.Addrs
	}
	all, err := list()
	for _, address := range all {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			found = append(found, prefix.Addr())
		}
	}
	return found, err
}

// HasAddress reports whether an interface of this machine has the address.
func (Local) HasAddress(address string) bool {
	all, _ := assigned("")
	return slices.ContainsFunc(all, func(a netip.Addr) bool { return a.String() == address })
}
