package runner

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/machine/system"
	"github.com/joinery/joinery/runner/internal/machine/system/systemtest"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/plan"
)

// node is a machine whose files are in a temporary folder.
type node struct {
	*systemtest.Machine
	t     *testing.T
	input string
}

func newNode(t *testing.T) node { return node{Machine: systemtest.New(t, nil), t: t} }

func (m node) cli(stdout, stderr io.Writer) cli {
	redactor, s := redact.NewRedactor(""), m.System
	s.Log = console.New(stderr, redactor)
	return cli{machine.New(s, redactor), strings.NewReader(m.input), stdout, stderr}
}

// writePlan writes a plan whose CA is nonsense, so that no run can get as far as this computer.
func (m node) writePlan(role plan.Role) { m.writePlanOf("cert", role) }

func (m node) writePlanOf(cert string, role plan.Role) {
	ca, doc := plan.Authority{Cert: cert, Key: "key"}, json.RawMessage("{}")
	data, _ := json.Marshal(plan.Plan{
		Version: 1, Cluster: "demo", Role: role, KubernetesVersion: "1.34.3", Endpoint: "localhost:1", Deadline: 1,
		ControlPlane: &plan.ControlPlaneSettings{},
		Kubeadm:      plan.Kubeadm{Cluster: doc, Join: doc, Init: doc},
		Secrets:      plan.Secrets{CA: ca, FrontProxyCA: ca, EtcdCA: ca, ServiceAccountKey: "key", WorkerToken: "token"},
	})
	m.Put(plan.Path, string(data))
}

func (m node) expect(line string, code int, stdout, stderr string) {
	m.t.Helper()
	var out, errs strings.Builder
	got := m.cli(&out, &errs).main(strings.Fields(line))
	says := func(got *strings.Builder, want string) bool {
		return strings.Contains(got.String(), want) && (want != "" || got.Len() == 0)
	}
	if got != code || !says(&out, stdout) || !says(&errs, stderr) {
		m.t.Errorf("%q: exit %d, stdout %q, stderr %q", line, got, &out, &errs)
	}
}

func TestUsage(t *testing.T) {
	m := newNode(t)
	m.expect("version", 0, "joinery-runner 0.", "")
	m.expect("status --help", 0, "Usage:", "")
	m.expect("", 2, "", "no command")
	m.expect("reset", 2, "", `unknown command "reset"`)
	m.expect("status --yaml", 2, "", "not defined")
	m.expect("run now", 2, "", "takes no arguments")
}

func TestStatusAndWaitFollowARun(t *testing.T) {
	m := newNode(t)
	m.expect("status", 1, "", "there is no plan")

	m.Put(plan.Path, `{"version": 99}`)
	m.expect("status --json", 0, `"state":"running"`, "")
	m.expect("wait --timeout=1ms", 1, "", "not done after 1ms")
	m.expect("run", 1, "", "joinery: start: stopped: the plan has version 99")
	m.expect("status --json", 0, `{"state":"stopped","step":"start","message":"the plan has version 99`, "")
	m.expect("status --json", 0, `"kind":"failed","reason":"PlanInvalid"}`, "")
	m.expect("wait", 1, "", "stopped: start: the plan has version 99")

	m.Put(plan.DonePath, "w1 is a worker\n")
	m.expect("run", 0, "", "joinery: done: w1 is a worker")
	m.expect("wait", 0, "done: w1 is a worker", "")
	m.expect("status --json", 0, `{"state":"done","step":"","message":"w1 is a worker","advice":""}`, "")
}

func TestWaitOutlastsAStall(t *testing.T) {
	m := newNode(t)
	m.Put(nodefile.Status, `{"state": "stalled"}`)
	synctest.Test(t, func(t *testing.T) {
		time.AfterFunc(time.Minute, func() { m.Put(plan.DonePath, "") })
		var out strings.Builder
		if err := m.cli(&out, &out).wait(t.Context(), 0); err != nil || out.String() != "stalled: \ndone: \n" {
			t.Errorf("got %v and %q", err, &out)
		}
	})
}

func TestSecondRunnerIsRefused(t *testing.T) {
	m := newNode(t)
	first, err := m.cli(nil, nil).runAlone()
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	m.expect("run", 1, "", "another runner is at work")
}

func TestFoundIsOnlyForAnUndecidedFirstControlPlane(t *testing.T) {
	m := newNode(t)
	m.writePlan(plan.ControlPlane)
	m.expect("found", 1, "", "role is control-plane")
	m.writePlan(plan.FirstControlPlane)
	m.Put(nodefile.Journal, `{"version": 1, "id": "A", "decision": "join"}`)
	m.expect("found", 1, "", "will not found a second one")
	m.expectFiles(false, nodefile.MayFound)
	m.Put(nodefile.Journal, `{"version": 1, "id": "A"}`)
	m.expect("found", 0, "may now found cluster demo", "")
	m.expectFiles(true, nodefile.MayFound)
}

func TestFailureHooksRunOncePerDisk(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("OUT", dir+"/out")
	var out strings.Builder
	for range 2 {
		j, err := journal.Open(dir + "/journal")
		if err != nil {
			t.Fatal(err)
		}
		host := machine.New(system.Local(console.New(&out, redact.Redactor{})), redact.Redactor{})
		hooks := failureHooks(ops.Env{Journal: j, Host: host, Plan: &plan.Plan{OnFailure: []plan.Hook{
			{Run: "sleep 60", Timeout: plan.Duration(time.Millisecond)},
			{Run: "echo my password; false; echo not reached >>$OUT", Timeout: plan.Duration(time.Minute)},
			{Run: `echo "$JOINERY_STATE/$JOINERY_STEP/$JOINERY_REASON/$JOINERY_CAUSE" >>"$OUT"`, Timeout: plan.Duration(time.Minute)},
		}}})
		for _, state := range []event.State{event.Running, event.Stalled, event.Stopped} {
			hooks(t.Context(), event.Event{State: state, Step: "host", Reason: "Why", Message: "$(echo x)"})
		}
	}
	if wrote, _ := os.ReadFile(dir + "/out"); string(wrote) != "stalled/host/Why/$(echo x)\n" {
		t.Errorf("the hooks wrote %q", wrote)
	}
	want := `joinery: on-failure: hook 1 failed: it was killed after 1ms
joinery: on-failure: hook 2 failed: exit status 1
joinery: on-failure: hook 3 succeeded
`
	if out.String() != want {
		t.Errorf("the console has\n%s", &out)
	}
}

func TestNoListenerHearsASecret(t *testing.T) {
	m := newNode(t)
	var heard event.Event
	r := run{cli: m.cli(nil, nil), listeners: []func(context.Context, event.Event){func(_ context.Context, news event.Event) { heard = news }}}
	r.report(t.Context(), event.Event{State: event.Running, Message: "token abcdef.0123456789abcdef", Advice: "zzzzzz.0123456789abcdef"})
	if all := heard.Text() + m.Read(nodefile.Status); strings.Contains(all, "0123456789") || strings.Count(all, "abcdef.") != 2 {
		t.Errorf("they heard %s", all)
	}
}

func TestCloneIsNeverDone(t *testing.T) {
	m := newNode(t)
	m.Put(plan.DonePath, "w1 is a worker\n")
	m.Put("/proc/sys/kernel/hostname", "w1\n")
	m.Put("/sys/class/dmi/id/product_uuid", "one\n")
	m.expect("guard", 0, "", "")
	m.expect("status", 0, "done: w1", "")

	m.Put("/proc/sys/kernel/hostname", "w2\n")
	m.Put("/sys/class/dmi/id/product_uuid", "another\n")
	m.expect("status --json", 0, `"reason":"DiskCloned"`, "")
	m.expect("run", 1, "", "joinery: guard: stopped: this disk is a copy of that of w1")
	m.expect("guard", 1, "", "[stopped:DiskCloned]")
	m.expectFiles(true, nodefile.Cloned)

	if err := m.Remove(nodefile.Fingerprint); err != nil {
		t.Fatal(err)
	}
	m.expect("guard", 0, "", "")
	m.expectFiles(false, nodefile.Cloned)
	m.expect("wait", 0, "done: w1", "")
}
