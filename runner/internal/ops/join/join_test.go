package join

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/plan"
)

func TestJoinerWaitsUntilFoundingIsOver(t *testing.T) {
	for path, object := range map[string]string{
		"/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/joinery-join": "{}",
		"/api/v1/namespaces/kube-public/configmaps/cluster-info":                  `{"metadata": {"annotations": {"joinery.io/founded": "true"}}}`,
	} {
		m := opstest.New(t, plan.ControlPlane)
		step := awaitCluster(m.Context)
		m.Expect(step.Run, "NotFounded")
		m.API.Set(path, object)
		m.API.Set("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes", `{"endpoints": [{"addresses": ["192.0.2.1"]}]}`)
		m.Expect(step.Run, "")
		if state := m.Journal.State(); state.ClusterUID != "the-uid" || !slices.Equal(state.Peers, []string{"192.0.2.1"}) {
			t.Errorf("the journal is %+v", state)
		}
		m.API.Set("/version", `{"gitVersion": "v1.35.0"}`)
		m.Expect(step.Run, "VersionMismatch")
	}
}

// certify gives the kubelet its certificate.
func certify(t *testing.T, m *opstest.Machine) {
	cert, key, err := opstest.New(t, plan.ControlPlane).Cluster.CA.Mint("system:node:m1")
	m.Must(err)
	m.Put("/pair", string(cert)+string(key))
	m.Put(kubeadm.Dir+"/kubelet.conf", "users: [{user: {client-certificate: /pair, client-key: /pair}}]\n")
}

func TestNameIsTheMachinesOnceClaimedOrCertified(t *testing.T) {
	m := opstest.New(t, plan.Worker)
	step := claimName(m.Context, m.Cluster.Claim())
	if m.Expect(step.Run, ""); !step.Done() {
		t.Error("a free name was not claimed")
	}
	m.API.Set("/api/v1/nodes/m1", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
	if m.Expect(step.Run, "NodeExists"); step.Done() {
		t.Error("it has the name beside another's Node")
	}
	if certify(t, m); !step.Done() {
		t.Error("it would take its own Node for another's")
	}
}

func TestKubeadmIsKeptFromTheBootstrapCredentialsUntilTheyHaveServed(t *testing.T) {
	m := opstest.New(t, plan.ControlPlane)
	step := bootstrapKubelet(m.Context, m.Phases)
	m.Expect(step.Run, "KubeletNotCertified")
	m.Expect(step.Run, "KubeletNotCertified")
	if !slices.Equal(m.Ran, []string{"systemctl restart kubelet.service"}) || !strings.Contains(m.Read(kubeadm.BootstrapKubeconfig), "client-key-data") {
		t.Errorf("it ran %q", m.Ran)
	}
	certify(t, m)
	if m.Expect(step.Run, ""); !step.Done() || !m.Did("kubelet-wait-bootstrap") {
		t.Errorf("it ran %q", m.Ran)
	}
}

func TestOnlyAWorkerDiscoversWithTheToken(t *testing.T) {
	for _, role := range []plan.Role{plan.Worker, plan.FirstControlPlane} {
		m := opstest.New(t, role)
		m.Must(phases(m.Context)(t.Context(), "preflight"))
		if strings.Contains(m.Read(kubeadm.DiscoveryFile), m.Plan.Secrets.WorkerToken) != (role == plan.Worker) || !m.Did("kubeadm join --skip-phases=control-plane-prepare,") {
			t.Errorf("%s: it ran %q", role, m.Ran)
		}
	}
}

// runtime notes what was on the disk when a pod was removed.
type runtime struct {
	machine.Runtime
	removed func(name string)
}

func (runtime) Close() {}
func (r runtime) RemovePod(_ context.Context, _, name string) error {
	r.removed(name)
	return nil
}

func TestDataIsSetAsideOnlyOnceEtcdCannotRun(t *testing.T) {
	const manifest, log = kubeadm.Dir + "/manifests/etcd.yaml", "/var/lib/etcd/member/wal/0.wal"
	m := opstest.New(t, plan.ControlPlane)
	m.Put(manifest, "")
	m.Put(log, "entries")
	var inOrder bool
	m.Host.Runtime = func(string) machine.Runtime {
		return runtime{removed: func(name string) {
			inOrder = name == "etcd-m1" && !m.Exists(manifest) && m.Did("restart kubelet") && m.Exists(log)
		}}
	}
	m.Expect(etcdMachine{m.Context}.SetAside, "")
	if kept := m.Glob("/var/lib/etcd/removed-member-*/wal/0.wal"); !inOrder || len(kept) != 1 || m.Exists(log) {
		t.Errorf("in order: %t; kept: %q", inOrder, kept)
	}
}
