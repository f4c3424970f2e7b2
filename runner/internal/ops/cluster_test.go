package ops_test

import (
	"context"
	"slices"
	"testing"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
	"github.com/joinery/joinery/runner/plan"
)

func TestPresenceRestsOnNothingThatAWorkerWrites(t *testing.T) {
	const leases = "/apis/coordination.k8s.io/v1/namespaces/"
	m, dead := opstest.New(t, plan.ControlPlane), etcd.Member{Name: "cp3", PeerURLs: []string{etcd.PeerURL("192.0.2.3")}}
	expect := func(want membership.Presence) {
		t.Helper()
		if got, err := m.Cluster.Etcd.Presence(t.Context(), dead); err != nil || got != want {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
	}
	m.API.Set("/api/v1/nodes/cp3", `{"metadata": {"name": "cp3"}, "status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.3"}]}}`)
	m.API.Set(leases+"kube-node-lease/leases/cp3", `{"spec": {"renewTime": "now"}}`)
	m.API.Set(leases+"joinery-system/leases/cp3", `{"spec": {"renewTime": "now"}}`)
	expect(membership.Presence{})

	m.API.Set("/api/v1/nodes/cp3", `{"metadata": {"labels": {"node-role.kubernetes.io/control-plane": ""}}}`)
	m.API.Set(leases+"kube-system/leases/joinery-name.cp3", `{"spec": {"renewTime": "now"}}`)
	m.API.Set("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes", `{"endpoints": [{"addresses": ["192.0.2.3"]}]}`)
	expect(membership.Presence{Node: true, Serving: true, Heartbeat: "now"})
}

func TestConnectSaysWhatIsInTheWay(t *testing.T) {
	m := opstest.New(t, plan.Worker)
	connect := func(ctx context.Context) error {
		_, _, err := m.Cluster.Connect(ctx)
		return err
	}
	m.Expect(connect, "")
	m.Must(m.Journal.Update(func(s *journal.State) { s.ClusterUID = "an-earlier-one" }))
	m.Expect(connect, "OtherCluster")
	m.API.Close()
	m.Expect(connect, "EndpointUnreachable")
}

func TestTheProxyIsKeptFromWhatOnlyTheMachineKnows(t *testing.T) {
	env := ops.Env{Plan: &plan.Plan{
		Endpoint: "filled-in.example.com:6443",
		Identity: plan.Identity{AddressRanges: []string{"192.0.2.0/24"}},
		Host:     plan.Host{Proxy: plan.Proxy{URL: "http://proxy:3128", NoProxy: []string{".svc"}}},
	}}
	self := ops.Identity{Name: "w1", Address: "192.0.2.21", NodeIPs: []string{"192.0.2.21", "2001:db8::21"}}
	want := []string{".svc", "filled-in.example.com", "w1", "192.0.2.21", "2001:db8::21", "192.0.2.0/24"}
	if got := env.HostSettings(self).Proxy.NoProxy; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
