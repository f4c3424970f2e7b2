package setup

import (
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/internal/machine/system/systemtest"
	"github.com/joinery/joinery/runner/plan"
)

func TestMissingPackages(t *testing.T) {
	for _, c := range []struct {
		has                  string
		otherRuntime, addons bool
		want                 string
	}{
		{want: "containerd kubelet kubeadm kubectl kubernetes-cni"},
		{has: "containerd kubelet kubeadm"},
		{has: "containerd kubelet kubeadm", addons: true, want: "kubectl"},
		{has: "kubelet kubeadm", want: "containerd"},
		{has: "kubelet kubeadm", otherRuntime: true},
		{has: "containerd kubectl ../lib/cni/loopback", want: "kubelet kubeadm"},
	} {
		m := systemtest.New(t, nil)
		for program := range strings.FieldsSeq(c.has) {
			m.Put("/usr/bin/README", "")
			m.Put("/usr/bin/"+program, "")
		}
		if got := strings.Join(missingPackages(m.System, !c.otherRuntime, c.addons), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestReadKubeletSettings(t *testing.T) {
	const arguments = `{"nodeRegistration": {"kubeletExtraArgs": [{"name": "fail-swap-on", "value": "false"}]}}`
	for _, c := range []struct {
		config, registration string
		want                 kubeletSettings
	}{
		{"", "{}", kubeletSettings{"systemd", true}},
		{`{"cgroupDriver": "cgroupfs", "failSwapOn": false}`, "{}", kubeletSettings{"cgroupfs", false}},
		{"cgroupDriver: cgroupfs\nfailSwapOn: false\nother:\n  failSwapOn: true\n", "{}", kubeletSettings{"cgroupfs", false}},
		{"failSwapOn: true\n", arguments, kubeletSettings{"systemd", false}},
	} {
		if got := readKubeletSettings(c.config, []byte(c.registration)); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestTheProxyIsKeptFromWhatOnlyTheMachineKnows(t *testing.T) {
	n := &Node{name: "w1", address: "192.0.2.21", nodeIPs: []string{"192.0.2.21", "2001:db8::21"}, plan: &plan.Plan{
		Endpoint: "filled-in.example.com:6443",
		Identity: plan.Identity{AddressRanges: []string{"192.0.2.0/24"}},
		Host:     plan.Host{Proxy: plan.Proxy{URL: "http://proxy:3128", NoProxy: []string{".svc"}}},
	}}
	want := []string{".svc", "filled-in.example.com", "w1", "192.0.2.21", "2001:db8::21", "192.0.2.0/24"}
	if got := n.hostSettings().Proxy.NoProxy; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
