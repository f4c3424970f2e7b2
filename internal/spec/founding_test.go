package spec

import (
	"slices"
	"strings"
	"testing"
)

const together = "founding: {mode: together}\n"

func TestFoundingProblems(t *testing.T) {
	for snippet, want := range map[string]string{
		"founding: {mode: togther}": `founding.mode: unknown value "togther"`,
		together:                    "founding.mode: the control planes can only found together if they know each other",
		together + "controlPlane: {addresses: [192.0.2.1, 192.0.2.2, 192.0.2.3]}":                             "takes 2 of these 3 addresses, and the count of control planes is 1",
		together + "controlPlane: {addresses: ['fd00::1']}":                                                   "first family is IPv4",
		together + "controlPlane: {hosts: [{address: a.example.com}]}":                                        "add privateAddress",
		together + "controlPlane: {node: {interface: eth1}, hosts: [{address: 192.0.2.1}]}":                   "add privateAddress",
		together + "controlPlane: {addresses: [192.0.2.1], hosts: [{address: a, privateAddress: 192.0.2.2}]}": "so the host joins and does not found",
	} {
		_, problems := Parse(complete(snippet), "", nil)
		if len(problems) != 1 || !strings.Contains(problems[0].Path+": "+problems[0].Message, want) {
			t.Errorf("%s\n got %v\nwant %s", snippet, problems, want)
		}
	}
}

func TestHostsFoundAtTheAddressesThatTheirNodesGet(t *testing.T) {
	s, problems := Parse(complete(together+"controlPlane: {hosts: [{address: 192.0.2.1}, {address: b, privateAddress: 192.0.2.2}, {address: 192.0.2.9, privateAddress: 192.0.2.3}]}"), "", nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	got, first := s.Together().Addresses, s.ControlPlane.Hosts[0].Node(Node{})
	if !slices.Equal(got, []string{"192.0.2.1", "192.0.2.2", "192.0.2.3"}) || !slices.Equal(first.AddressRanges, []string{"192.0.2.1/32"}) {
		t.Errorf("they found at %v, and the first takes its address from %v", got, first.AddressRanges)
	}
}
