package network

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/plan"
)

func parseAddresses(text string) (all []netip.Addr) {
	for word := range strings.FieldsSeq(text) {
		all = append(all, netip.MustParseAddr(word))
	}
	return all
}

func TestChooseAddress(t *testing.T) {
	const all = "127.0.0.1 fe80::1 172.17.0.1 10.0.0.100 10.0.0.5 192.168.1.5 fd00::5"
	ranges := func(list ...string) plan.Identity { return plan.Identity{AddressRanges: list} }
	eth1 := plan.Identity{Interface: "eth1"}
	for _, test := range []struct {
		name, routed, assigned string
		identity               plan.Identity
		family                 plan.Family
		want                   string
	}{
		{"the route decides", "10.0.0.5 fd00::5", all, plan.Identity{}, plan.IPv4, "10.0.0.5"},
		{"for each family", "10.0.0.5 fd00::5", all, plan.Identity{}, plan.IPv6, "fd00::5"},
		{"no route is no guess", "fd00::5", all, plan.Identity{}, plan.IPv4, "it has no IPv4 address with a default route, or a route to the endpoint"},
		{"a link-local route", "fe80::1", all, plan.Identity{}, plan.IPv6, "it has no IPv6 address with a default route, or a route to the endpoint"},
		{"the endpoint is passed over", "10.0.0.100 10.0.0.5", all, plan.Identity{}, plan.IPv4, "10.0.0.5"},
		{"unless it is all there is", "10.0.0.100", all, plan.Identity{}, plan.IPv4, "10.0.0.100"},
		{"ranges in their order", "10.0.0.5", all, ranges("10.9.0.0/16", "192.168.0.0/16", "10.0.0.0/8"), plan.IPv4, "192.168.1.5"},
		{"the endpoint in a range", "", all, ranges("10.0.0.0/8"), plan.IPv4, "10.0.0.5"},
		{"a range of the other family", "10.0.0.5 fd00::5", all, ranges("192.168.0.0/16"), plan.IPv6, "fd00::5"},
		{"an empty range", "10.0.0.5", all, ranges("10.9.0.0/16"), plan.IPv4, "it has no IPv4 address in [10.9.0.0/16]"},
		{"an interface", "10.0.0.5", "fe80::1 192.168.1.5", eth1, plan.IPv4, "192.168.1.5"},
		{"an interface that is not set up yet", "fd00::5", "fe80::1", eth1, plan.IPv6, "it has no IPv6 address on eth1"},
	} {
		seen := addresses{parseAddresses(test.routed), parseAddresses(test.assigned), netip.MustParseAddr("10.0.0.100")}
		got, err := seen.choose(test.identity, test.family)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
