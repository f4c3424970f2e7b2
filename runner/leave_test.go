package runner

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/plan"
)

// startService makes joinery.service active.
func (m node) startService() {
	m.Programs = func(string) (string, error) { return "ActiveState=active\n", nil }
}

// verbs are those that joinery.service was given.
func (m node) verbs() (verbs []string) {
	for _, line := range m.Ran {
		if words := strings.Fields(line); len(words) == 3 && words[2] == "joinery.service" {
			verbs = append(verbs, words[1])
		}
	}
	return verbs
}

func (m node) expectFiles(want bool, paths ...string) {
	m.t.Helper()
	for _, path := range paths {
		if m.Exists(path) != want {
			m.t.Errorf("%s: exists is %t", path, !want)
		}
	}
}

func TestLeaveUsage(t *testing.T) {
	m := newNode(t)
	m.expect("leave now", 2, "", "takes no arguments")
	m.expect("leave --kubeconfig -", 2, "", "add --yes")
	m.expect("leave --timeout -1s", 2, "", "cannot be negative")
	m.expect("leave --yes --kubeconfig -", 1, "", "exactly one client-certificate-data; pass the output of")
	m.expect("leave --kubeconfig "+m.Root+plan.Path, 1, "", "no such file")
	m.expect("leave", 0, "nothing to leave", "")
	m.expectFiles(false, nodefile.Left, nodefile.MayNotFound)
}

func TestLeaveEndsWithAnEvent(t *testing.T) {
	m := newNode(t)
	m.writePlan(plan.ControlPlane)
	m.expect("leave --yes --json --drained", 1, `{"state":"stopped","step":"leave","message":"--drained is for a worker`, "")
	m.expect("leave --yes --json", 0, `{"state":"done","step":"","message":"this machine has left cluster demo"`, "")
}

func TestLeaveAsksFirst(t *testing.T) {
	m := newNode(t)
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
	if err := errors.Join(pipe.Close(), other.Close()); err != nil || len(m.verbs()) > 0 {
		t.Fatalf("the service got %q (%v)", m.verbs(), err)
	}
	m.input = "Y\n"
	m.expect("leave", 0, "has left cluster demo", "take it out of cluster demo")
}

func TestLeavingOutlastsTheUserdata(t *testing.T) {
	m := newNode(t)
	m.startService()
	m.writePlan(plan.FirstControlPlane)
	m.Put(nodefile.Journal, `{"version": 1, "id": "A"}`)
	m.Put(nodefile.MayFound, "demo\n")
	m.expect("leave --yes", 0, "has left", "")
	m.expectFiles(false, plan.Path, nodefile.Journal, nodefile.MayFound, nodefile.Leaving)
	if want := []string{"stop", "disable"}; !slices.Equal(m.verbs(), want) {
		t.Errorf("the service got %q", m.verbs())
	}
	m.expect("status --json", 0, `{"state":"stopped","step":"leave","message":"this machine has left`, "")
	m.expect("leave", 0, "nothing to leave", "")

	m.writePlan(plan.FirstControlPlane)
	m.expect("run", 1, "", "has left its cluster; to join again")
	m.expectFiles(false, plan.Path, nodefile.Journal)

	// Userdata that has changed meanwhile, in any way short of the cluster.
	m.writePlan(plan.Worker)
	m.expect("run", 1, "", "has left its cluster")
	for _, document := range []string{`{"version": 99, "secrets": {"ca": {"cert": "cert"}}}`, "damaged"} {
		m.Put(plan.Path, document)
		m.expect("run", 1, "", "has left its cluster")
	}

	m.writePlanOf("another cluster's", plan.ControlPlane)
	m.expect("run", 1, "", "start: stopped: the plan's secrets are damaged")
	m.expectFiles(false, nodefile.Left)
}

func TestLeavingClosesTheWindowOfThatClusterAlone(t *testing.T) {
	m := newNode(t)
	m.writePlan(plan.FirstControlPlane)
	m.expect("leave --yes", 0, "has left", "")
	open := func(ca string) bool {
		p := plan.Plan{FoundUntil: time.Now().Add(time.Hour), Secrets: plan.Secrets{CA: plan.Authority{Cert: ca}}}
		m.cli(nil, nil).closeWindowIfLeft(&p)
		return p.FoundUntil.After(time.Now())
	}
	if open("cert") || !open("another") {
		t.Errorf("open for the same CA: %t; for another: %t", open("cert"), open("another"))
	}
	m.Put(nodefile.MayNotFound, digest("cert")+" 2999-01-01T00:00:00Z\n")
	if open("cert") {
		t.Error("a clock that was set back opened it")
	}
}

func TestHalfLeftMachineDoesNotRun(t *testing.T) {
	m := newNode(t)
	m.writePlan(plan.Worker)
	m.Put(plan.DonePath, "w1 is a worker\n")
	m.Put(nodefile.Leaving, "\n")
	m.expect("run", 1, "", "has begun to leave")
	m.expect("wait", 1, "", "stopped: leave: this machine has begun to leave")
	m.expectFiles(true, plan.Path)

	// Killed between the last two things that it does.
	if err := m.cli(nil, nil).markLeft(); err != nil {
		t.Fatal(err)
	}
	m.expect("leave", 0, "nothing to leave", "")
	m.expectFiles(false, plan.Path, plan.DonePath, nodefile.Leaving)
}

func TestFailedLeaveGivesTheMachineBackUntilCommitted(t *testing.T) {
	for passed, want := range map[string][]string{`"preflight"`: {"stop", "start"}, `"preflight", "leave-committed"`: {"stop"}} {
		m := newNode(t)
		m.startService()
		m.Put(plan.Path, "damaged")
		m.Put(nodefile.Journal, `{"version": 1, "id": "A", "passed": [`+passed+`]}`)
		m.expect("leave --yes --force", 1, "", "the plan is damaged")
		m.expectFiles(true, plan.Path, nodefile.Journal)
		m.expectFiles(len(want) == 1, nodefile.Leaving)
		if !slices.Equal(m.verbs(), want) {
			t.Errorf("after %s the service got %q", passed, m.verbs())
		}
	}
}
