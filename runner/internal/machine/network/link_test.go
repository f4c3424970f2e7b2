package network

import (
	"net/netip"
	"testing"
)

func TestChooseInterface(t *testing.T) {
	subnets := map[string][]netip.Prefix{
		"dummy0": {netip.MustParsePrefix("192.0.2.10/32")},
		"eth0":   {netip.MustParsePrefix("198.51.100.5/24")},
		"eth1":   {netip.MustParsePrefix("192.0.2.5/24"), netip.MustParsePrefix("2001:db8::5/64")},
		"eth2":   {netip.MustParsePrefix("192.0.2.6/24")},
	}
	for _, test := range []struct{ virtual, own, want string }{
		{"192.0.2.10", "198.51.100.5", "eth1"},
		{"192.0.2.10", "192.0.2.6", "eth2"},
		{"2001:db8::10", "198.51.100.5", "eth1"},
		{"203.0.113.10", "198.51.100.5", "eth0"},
		{"203.0.113.10", "203.0.113.5", ""},
	} {
		if got := chooseInterface(subnets, test.virtual, test.own); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
