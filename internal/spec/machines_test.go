package spec

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestHostProblems(t *testing.T) {
	for snippet, want := range map[string]string{
		"controlPlane: {hosts: []}":                                                                                     "controlPlane.hosts: a cluster needs a control plane",
		"controlPlane: {count: 3, hosts: [{address: a}]}":                                                               "controlPlane.count: this is 3, and hosts lists 1",
		"controlPlane: {hosts: [{address: a}, {address: b}]}":                                                           "controlPlane.hosts: 2 control planes survive no more",
		"workers: [{name: p, count: 0, hosts: [{address: a}]}]":                                                         "workers[0].count: this is 0, and hosts lists 1",
		"controlPlane: {hosts: [{address: A}]}\nworkers: [{name: p, hosts: [{address: a, port: 22}]}]":                  "workers[0].hosts[0].address: controlPlane.hosts[0] has this address too",
		"workers: [{name: p, hosts: [{address: 'fd00::1'}, {address: '[fd00:0::1]'}]}]":                                 "has this address too",
		"workers: [{name: p, hosts: [{address: a, name: x}, {address: b, name: x}]}]":                                   "has this name too",
		"workers: [{name: p, hosts: [{address: a, privateAddress: 10.0.0.1}, {address: b, privateAddress: 10.0.0.1}]}]": "has this privateAddress too",
		"controlPlane: {hosts: [{user: a}]}":                                                                            "address: required",
		"controlPlane: {hosts: [{address: root@a}]}":                                                                    "put the user in user",
		"controlPlane: {hosts: [{address: 'a:22'}]}":                                                                    "put the port in port",
		"controlPlane: {hosts: [{address: '-oProxyCommand=x'}]}":                                                        "expected a machine's IP address",
		"controlPlane: {hosts: [{address: 192.0.2.300}]}":                                                               "expected a machine's IP address",
		"controlPlane: {hosts: [{address: a, name: Big}]}":                                                              "not a valid name",
		"controlPlane: {hosts: [{address: a, privateAddress: b}]}":                                                      "expected an IP address",
		"controlPlane: {hosts: [{address: a, privateAddress: 127.0.0.1}]}":                                              "other machines cannot connect",
		"controlPlane: {hosts: [{address: a, privateAddress: 'fd00::1'}]}":                                              "first family is IPv4",
		"ssh: {port: 0}":                         "ssh.port: expected a port",
		"ssh: {user: 'a b'}":                     "ssh.user: expected a user's name",
		"ssh: {key: \"-----BEGIN KEY\\nabc\"}":   "ssh.key: expected the path",
		"ssh: {bastion: {user: a}}":              "ssh.bastion.address: required",
		"ssh: {bastion: {address: b, port: -1}}": "ssh.bastion.port: expected a port",
	} {
		_, problems := Parse(complete(snippet), "", nil)
		if len(problems) != 1 || !strings.Contains(problems[0].Path+": "+problems[0].Message, want) {
			t.Errorf("%s\n got %v\nwant %s", snippet, problems, want)
		}
	}
}

func TestHostsInheritAndCount(t *testing.T) {
	s, problems := Parse(complete(`
ssh: {user: admin, port: 2222, key: id, bastion: {address: gate}}
controlPlane:
  hosts: [{address: a}, {address: a, port: 22, user: root}, {address: a, bastion: {address: other, user: jump}}]
workers: [{name: none, hosts: []}, {name: cloud, count: 7}]`), "", nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	got := fmt.Sprintln(s.ControlPlane.Count, s.Workers[0].Count, s.Workers[1].Count)
	for _, host := range s.ControlPlane.Hosts {
		got += fmt.Sprintln(host.Login, *host.Bastion)
	}
	const want = `3 0 7
{admin 2222 id} {gate {admin 0 id}}
{root 22 id} {gate {admin 0 id}}
{admin 2222 id} {other {jump 0 id}}
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestPrivateAddressReplacesTheRangesOfItsFamily(t *testing.T) {
	role := Node{Name: "{hostname}", AddressRanges: []string{"10.0.0.0/8", "fd00::/64"}}
	got := Machine{Name: "a", PrivateAddress: "192.0.2.1"}.Node(role)
	if want := (Node{Name: "a", AddressRanges: []string{"192.0.2.1/32", "fd00::/64"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := (Machine{}).Node(role); !reflect.DeepEqual(got, role) || role.AddressRanges[0] != "10.0.0.0/8" {
		t.Errorf("a plain host has %v, and its role %v", got, role)
	}
}
