package runner

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/runner/plan"
)

// unit stands in for joinery.service.
type unit struct {
	state string
	verbs []string
}

func (u *unit) Property(context.Context, string) (string, error) { return u.state, nil }

func (u *unit) Do(_ context.Context, verb string) error {
	u.verbs = append(u.verbs, verb)
	return nil
}

func (m machine) expectFiles(want bool, paths ...string) {
	m.t.Helper()
	for _, path := range paths {
		if exists(path) != want {
			m.t.Errorf("%s: exists is %t", path, !want)
		}
	}
}

func TestLeaveUsage(t *testing.T) {
	m := newMachine(t)
	m.expect("leave now", 2, "", "takes no arguments")
	m.expect("leave --kubeconfig -", 2, "", "add --yes")
	m.expect("leave --timeout -1s", 2, "", "cannot be negative")
	m.expect("leave --yes --kubeconfig -", 1, "", "exactly one client-certificate-data; pass the output of")
	m.expect("leave --kubeconfig "+m.plan, 1, "", "no such file")
	m.expect("leave", 0, "nothing to leave", "")
	m.expectFiles(false, m.left, m.bar)
}

func TestLeaveAsksFirst(t *testing.T) {
	m := newMachine(t)
	m.writePlan(plan.Worker)
	for _, m.input = range []string{"", "\n", "n\n", "yesterday\n", "y"} {
		m.expect("leave", 1, "", "nothing was changed")
	}
	pipe, other, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := (cli{stdin: pipe}).confirm(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "no terminal") {
		t.Errorf("on a pipe: %v", err)
	}
	if err := errors.Join(pipe.Close(), other.Close()); err != nil || len(m.unit.verbs) > 0 {
		t.Fatalf("the service got %q (%v)", m.unit.verbs, err)
	}
	m.input = "Y\n"
	m.expect("leave", 0, "has left cluster demo", "take it out of cluster demo")
}

func TestLeavingOutlastsTheUserdata(t *testing.T) {
	m := newMachine(t)
	m.unit.state = "active"
	m.writePlan(plan.FirstControlPlane)
	m.write(m.journal, `{"version": 1, "id": "A"}`)
	m.write(m.grant, "demo\n")
	m.expect("leave --yes", 0, "has left", "")
	m.expectFiles(false, m.plan, m.journal, m.grant, m.leaving)
	if want := []string{"stop", "disable"}; !slices.Equal(m.unit.verbs, want) {
		t.Errorf("the service got %q", m.unit.verbs)
	}
	m.expect("status --json", 0, `{"state":"stopped","step":"leave","message":"this machine has left`, "")
	m.expect("leave", 0, "nothing to leave", "")

	m.writePlan(plan.FirstControlPlane)
	m.expect("run", 1, "", "has left its cluster; to join again")
	m.expectFiles(false, m.plan, m.journal)

	m.writePlan(plan.ControlPlane)
	m.expect("run", 1, "", "start: stopped: the plan's secrets are damaged")
	m.expectFiles(false, m.left)
}

func TestLeavingClosesTheWindowOfThatClusterAlone(t *testing.T) {
	m := newMachine(t)
	m.writePlan(plan.FirstControlPlane)
	m.expect("leave --yes", 0, "has left", "")
	open := func(ca string) bool {
		p := plan.Plan{FoundUntil: time.Now().Add(time.Hour), Secrets: plan.Secrets{CA: plan.Authority{Cert: ca}}}
		if err := m.applyBar(&p); err != nil {
			t.Fatal(err)
		}
		return p.FoundUntil.After(time.Now())
	}
	if open("cert") || !open("another") {
		t.Errorf("open for the same CA: %t; for another: %t", open("cert"), open("another"))
	}
	m.write(m.bar, digest([]byte("cert"))+" 2999-01-01T00:00:00Z\n")
	if open("cert") {
		t.Error("a clock that was set back opened it")
	}
}

func TestHalfLeftMachineDoesNotRun(t *testing.T) {
	m := newMachine(t)
	m.writePlan(plan.Worker)
	m.write(m.done, "w1 is a worker\n")
	m.write(m.leaving, "\n")
	m.expect("run", 1, "", "has begun to leave")
	m.expect("wait", 1, "", "stopped: leave: this machine has begun to leave")
	m.expectFiles(true, m.plan)

	// Killed between the last two things that it does.
	if err := m.markLeft(nil); err != nil {
		t.Fatal(err)
	}
	m.expect("leave", 0, "nothing to leave", "")
	m.expectFiles(false, m.plan, m.done, m.leaving)
}

func TestFailedLeaveGivesTheMachineBackUntilCommitted(t *testing.T) {
	for passed, want := range map[string][]string{`"preflight"`: {"stop", "start"}, `"preflight", "leave-committed"`: {"stop"}} {
		m := newMachine(t)
		m.unit.state = "active"
		m.write(m.plan, "damaged")
		m.write(m.journal, `{"version": 1, "id": "A", "passed": [`+passed+`]}`)
		m.expect("leave --yes --force", 1, "", "the plan is damaged")
		m.expectFiles(true, m.plan, m.journal)
		m.expectFiles(len(want) == 1, m.leaving)
		if !slices.Equal(m.unit.verbs, want) {
			t.Errorf("after %s the service got %q", passed, m.unit.verbs)
		}
	}
}
