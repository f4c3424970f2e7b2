package spec

import (
	"reflect"
	"strings"
	"testing"
)

// An older runner refuses a plan that has a host block.
func TestAnUnusedHostBlockStaysOutOfThePlan(t *testing.T) {
	s, problems := Parse(complete("kubelet: {failSwapOn: false, cgroupDriver: cgroupfs}\nhost: {registryMirrors: {}, caCertificates: [], proxy: {noProxy: []}}"), "", nil)
	if s == nil || !reflect.ValueOf(s.HostPlan()).IsZero() {
		t.Errorf("got %+v (%v)", s, problems)
	}
}

func TestProxyExclusions(t *testing.T) {
	s, problems := Parse(complete(`
network: {podCIDRs: [10.244.0.0/16]}
controlPlane: {addresses: [192.0.2.11], node: {addressRanges: [192.0.2.0/24]}}
workers: [{name: a, node: {addressRanges: [198.51.100.0/24]}}]
kubeadm: {clusterConfiguration: {networking: {dnsDomain: k8s.example}}}
host: {proxy: {url: "http://me:p%40ss@proxy/", noProxy: ["*.Example.com", 172.16.0.1/12, localhost]}}
`), "", nil)
	if s == nil {
		t.Fatal(problems)
	}
	proxy := s.HostPlan().Proxy
	const want = "http://me:p%40ss@proxy:80 localhost,127.0.0.1,::1,169.254.169.254,fd00:ec2::254,.svc,.k8s.example," +
		"192.0.2.10,10.244.0.0/16,10.96.0.0/12,192.0.2.11,192.0.2.0/24,example.com,172.16.0.0/12"
	if got := proxy.URL + " " + strings.Join(proxy.NoProxy, ","); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
