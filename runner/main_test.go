package runner

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/plan"
)

// machine is a node's files in a temporary folder.
type machine struct {
	files
	t     *testing.T
	unit  *unit
	input string
}

func newMachine(t *testing.T) machine {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	return machine{files{
		in("plan"), in("endpoint"), in("journal"), in("done"), in("grant"), in("leaving"), in("left"), in("bar"), in("status"), in("waiter"), in("mutex"),
	}, t, new(unit), ""}
}

func (m machine) write(path, content string) {
	m.t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

// writePlan writes a plan whose CA is nonsense, so that no run can get as far as this computer.
func (m machine) writePlan(role plan.Role) {
	ca, doc := plan.Authority{Cert: "cert", Key: "key"}, json.RawMessage("{}")
	data, _ := json.Marshal(plan.Plan{
		Version: 1, Cluster: "demo", Role: role, KubernetesVersion: "1.34.3", Endpoint: "localhost:1", Deadline: 1,
		ControlPlane: &plan.ControlPlaneSettings{},
		Kubeadm:      plan.Kubeadm{Cluster: doc, Join: doc, Init: doc},
		Secrets:      plan.Secrets{CA: ca, FrontProxyCA: ca, EtcdCA: ca, ServiceAccountKey: "key", WorkerToken: "token"},
	})
	m.write(m.plan, string(data))
}

func (m machine) expect(line string, code int, stdout, stderr string) {
	m.t.Helper()
	var out, errs strings.Builder
	got := cli{m.files, m.unit, strings.NewReader(m.input), &out, &errs}.main(strings.Fields(line))
	says := func(got *strings.Builder, want string) bool {
		return strings.Contains(got.String(), want) && (want != "" || got.Len() == 0)
	}
	if got != code || !says(&out, stdout) || !says(&errs, stderr) {
		m.t.Errorf("%q: exit %d, stdout %q, stderr %q", line, got, &out, &errs)
	}
}

func TestUsage(t *testing.T) {
	m := newMachine(t)
	m.expect("version", 0, "joinery-runner 0.", "")
	m.expect("status --help", 0, "Usage:", "")
	m.expect("", 2, "", "no command")
	m.expect("reset", 2, "", `unknown command "reset"`)
	m.expect("status --yaml", 2, "", "not defined")
	m.expect("run now", 2, "", "takes no arguments")
}

func TestStatusAndWaitFollowARun(t *testing.T) {
	m := newMachine(t)
	m.expect("status", 1, "", "there is no plan")

	m.write(m.plan, `{"version": 99}`)
	m.expect("status --json", 0, `"state":"running"`, "")
	m.expect("wait --timeout=1ms", 1, "", "not done after 1ms")
	m.expect("run", 1, "", "joinery: start: stopped: the plan has version 99")
	m.expect("status --json", 0, `{"state":"stopped","step":"start","message":"the plan has version 99`, "")
	m.expect("wait", 1, "", "stopped: start: the plan has version 99")

	m.write(m.done, "w1 is a worker\n")
	m.expect("run", 0, "", "joinery: done: w1 is a worker")
	m.expect("wait", 0, "done: w1 is a worker", "")
	m.expect("status --json", 0, `{"state":"done","step":"","message":"w1 is a worker","advice":""}`, "")
}

func TestWaitOutlastsAStall(t *testing.T) {
	m := newMachine(t)
	m.write(m.status, `{"state": "stalled"}`)
	synctest.Test(t, func(t *testing.T) {
		time.AfterFunc(time.Minute, func() { m.write(m.done, "") })
		var out strings.Builder
		if err := (cli{files: m.files, stdout: &out, stderr: &out}).wait(t.Context(), 0); err != nil || out.String() != "stalled: \ndone: \n" {
			t.Errorf("got %v and %q", err, &out)
		}
	})
}

func TestSecondRunnerIsRefused(t *testing.T) {
	m := newMachine(t)
	first, err := m.runAlone()
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	m.expect("run", 1, "", "another runner is at work")
}

func TestFoundIsOnlyForAnUndecidedFirstControlPlane(t *testing.T) {
	m := newMachine(t)
	m.writePlan(plan.ControlPlane)
	m.expect("found", 1, "", "role is control-plane")
	m.writePlan(plan.FirstControlPlane)
	m.write(m.journal, `{"version": 1, "id": "A", "decision": "join"}`)
	m.expect("found", 1, "", "will not found a second one")
	if _, err := os.Stat(m.grant); err == nil {
		t.Fatal("it was granted all the same")
	}
	m.write(m.journal, `{"version": 1, "id": "A"}`)
	m.expect("found", 0, "may now found cluster demo", "")
	if _, err := os.Stat(m.grant); err != nil {
		t.Error(err)
	}
}

func TestFailureHooksRunOncePerDisk(t *testing.T) {
	m := newMachine(t)
	t.Setenv("OUT", m.grant)
	var out strings.Builder
	for range 2 {
		j, err := journal.Open(m.journal)
		if err != nil {
			t.Fatal(err)
		}
		hooks := failureHooks{journal: j, log: console.New(&out, redact.Redactor{}), hooks: []plan.Hook{
			{Run: "sleep 60", Timeout: plan.Duration(time.Millisecond)},
			{Run: "echo my password; false; echo not reached >>$OUT", Timeout: plan.Duration(time.Minute)},
			{Run: `echo "$JOINERY_STATE/$JOINERY_STEP/$JOINERY_CAUSE" >>"$OUT"`, Timeout: plan.Duration(time.Minute)},
		}}
		hooks.runOnce(context.Background(), engine.Status{State: engine.StateStalled, Step: "host", Message: "$(echo x) abcdef.0123456789abcdef"})
	}
	if wrote, _ := os.ReadFile(m.grant); string(wrote) != "stalled/host/$(echo x) abcdef.[hidden]\n" {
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
