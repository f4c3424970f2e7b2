package leave

import (
	"context"
	"errors"
	"testing"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
	"github.com/joinery/joinery/runner/plan"
)

func newMember(m *opstest.Machine) *member {
	left, err := NewMachine(m.Context.Env, nil)
	m.Must(err)
	return left.(*member)
}

func TestOnlyTheMachinesOwnNodeIsDrainedAndDeleted(t *testing.T) {
	for address, own := range map[string]bool{opstest.Address: true, "192.0.2.9": false} {
		m := opstest.New(t, plan.ControlPlane)
		m.API.Set("/api/v1/nodes/m1", `{"metadata": {"name": "m1", "uid": "1"}, "status": {"addresses": [{"type": "InternalIP", "address": "`+address+`"}]}}`)
		m.API.Set("/api/v1/pods", "{}")
		m.Expect(engine.InTurn(newMember(m).Drain, newMember(m).Deregister), "")
		if (m.API.Wrote("unschedulable") >= 0) != own || (m.API.Wrote("DELETE /api/v1/nodes/m1") >= 0) != own {
			t.Errorf("the Node at %s was taken for its own: %t", address, !own)
		}
	}
}

func TestAMachineThatLacksItsKeysSaysSo(t *testing.T) {
	worker := opstest.New(t, plan.Worker)
	if facts := newMember(worker).Observe(t.Context()); !errors.Is(facts.API, ErrNoCredentials) || facts.Stake != membership.NoVote {
		t.Errorf("a worker sees %+v", facts)
	}

	m := opstest.New(t, plan.ControlPlane)
	whole := m.Plan.Secrets
	m.Plan.Secrets, _ = whole.Split("demo")
	if facts := newMember(m).Observe(t.Context()); facts.Stake != membership.Unknown || event.Of(facts.Why).Reason != "NoCredentials" {
		t.Errorf("a control plane sees %+v", facts)
	}
	if m.Must(m.Host.Kubernetes.WriteSecrets(whole)); newMember(m).unable != nil {
		t.Error("it does not use the keys on its disk")
	}
}

func TestAFounderKnowsItsMemberFromAnotherAddress(t *testing.T) {
	m := opstest.New(t, plan.FirstControlPlane)
	m.Must(m.Journal.Update(func(s *journal.State) { s.Decision, s.EtcdToken, s.Address = journal.Found, "T", "192.0.2.1" }))
	joiner := newMember(m).joiner()
	if disk, err := joiner.Disk(); err != nil || joiner.PeerURL != "" || disk.MemberID != etcd.FounderID("https://192.0.2.1:2380", "T") {
		t.Errorf("it looks for %q and %+v (%v)", joiner.PeerURL, disk, err)
	}
}

func TestAControlPlaneWithoutItsJournalIsNotCalledClean(t *testing.T) {
	m := opstest.New(t, plan.ControlPlane)
	m.Must(m.Host.Kubernetes.WriteSecrets(m.Plan.Secrets))
	m.Put(kubeadm.Dir+"/admin.conf", "")
	abandon := func(ctx context.Context) error { return Abandon(ctx, m.Context.Env) }
	m.Expect(abandon, "JournalUnusable")
	m.Must(m.Remove(kubeadm.Dir + "/admin.conf"))
	if m.Expect(abandon, ""); m.Exists(kubeadm.Dir + "/pki/ca.key") {
		t.Error("the CA's key is still there")
	}
}
