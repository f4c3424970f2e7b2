package found

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
	"github.com/joinery/joinery/runner/plan"
)

func TestFounderJoinsAClusterThatAnswers(t *testing.T) {
	m := opstest.New(t, plan.FirstControlPlane)
	if !Applies(m.Context) {
		t.Fatal("a blank founder has nothing to decide")
	}
	err := Run(t.Context(), &engine.Engine{Log: m.Log, Report: func(context.Context, event.Event) {}}, m.Context, &ops.Progress{})
	if !errors.Is(err, engine.ErrMoot) || Applies(m.Context) || len(m.Ran) > 0 {
		t.Errorf("got %v, after %q", err, m.Ran)
	}
}

func TestAFailedPreflightNeedsEveryLookAgain(t *testing.T) {
	m := opstest.New(t, plan.FirstControlPlane)
	m.API.Close()
	step := decide(m.Context)
	for _, kubeadm := range []error{errors.New("exit status 1"), nil} {
		for range 2 {
			m.Expect(step.Run, "LookingForCluster")
		}
		m.Expect(step.Run, "")
		m.Programs = func(string) (string, error) { return "", kubeadm }
		if err := preflight(m.Context).Run(t.Context()); (err == nil) != (kubeadm == nil) || step.Done() != (kubeadm == nil) {
			t.Errorf("got %v, with the journal %+v", err, m.Journal.State())
		}
	}
}

func TestTheRecordGoesOnlyIntoEtcdsManifest(t *testing.T) {
	m := opstest.New(t, plan.FirstControlPlane)
	m.Must(m.Journal.Update(func(s *journal.State) { s.Decision, s.EtcdToken = journal.Found, "the-token" }))
	for phase, want := range map[string]bool{"etcd": true, "upload-config": false} {
		m.Must(phases(m.Context)(t.Context(), phase))
		if config := m.Read("/run/joinery/kubeadm.yaml"); strings.Contains(config, "the-token") != want || strings.Contains(config, "m1=https://") != want {
			t.Errorf("%s got %s", phase, config)
		}
	}
}

func TestOnlyAListedMachineFoundsTogether(t *testing.T) {
	for address, want := range map[string]bool{opstest.Address: true, "192.0.2.1": false} {
		m := opstest.New(t, plan.ControlPlane, func(p *plan.Plan) { p.Together = &plan.Together{Addresses: []string{address, "192.0.2.2"}} })
		if Applies(m.Context) != want {
			t.Errorf("with %s listed, it founds: %t", address, !want)
		}
	}
}

func TestConfigureNeverRunsOnAnOpenCluster(t *testing.T) {
	for annotations, runs := range map[string]bool{"": true, `"` + configuredKey + `": "m2"`: false, `"` + progress.FoundedKey + `": "true"`: false} {
		m := opstest.New(t, plan.FirstControlPlane)
		m.API.Set("/api/v1/namespaces/kube-public/configmaps/cluster-info", `{"metadata": {"annotations": {`+annotations+`}}}`)
		step := configure(m.Context, m.Phases)
		if m.Expect(step.Run, ""); m.Did("bootstrap-token") != runs || !step.Done() {
			t.Errorf("with {%s} it ran %q", annotations, m.Ran)
		}
		// As the first release leaves a founder whose Node was deleted.
		if m.Must(errors.Join(m.Journal.Pass(journal.Publish), m.Journal.Forget(journal.Configure))); !step.Done() {
			t.Error("it would register the token again")
		}
	}
}

func TestPublishMakesTheLockLast(t *testing.T) {
	m := opstest.New(t, plan.FirstControlPlane)
	m.API.Set("/api/v1/namespaces/kube-public/configmaps/cluster-info", `{"data": {"kubeconfig": "clusters: [{cluster: {server: 'https://own:1'}}]"}}`)
	step := publish(m.Context, func(context.Context, time.Duration) {})
	m.Expect(step.Run, "")
	order := []int{-1, m.API.Wrote("joinery-system/rolebindings"), m.API.Wrote("cluster-info", progress.FoundedKey, m.Plan.Endpoint), m.API.Wrote("/leases", lock.Name)}
	if !slices.IsSorted(order) || order[1] < 0 || !step.Done() || m.Journal.State().ClusterUID != "the-uid" {
		t.Errorf("the rights, cluster-info and the lock were writes %v", order[1:])
	}
}
