package failure

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// A fault is one error in its program's wording, from testdata/faults. There,
// a line "== action: part of the cause" comes before each.
type fault struct {
	action     Action
	cause, log string
}

func faults(t testing.TB) []fault {
	t.Helper()
	files, err := filepath.Glob("testdata/faults/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no fault files: %v", err)
	}
	var all []fault
	for _, file := range files {
		for _, entry := range strings.Split("\n"+readFile(t, file), "\n== ")[1:] {
			header, log, _ := strings.Cut(entry, "\n")
			action, cause, _ := strings.Cut(header, ": ")
			all = append(all, fault{Action(action), cause, strings.TrimSpace(log)})
		}
	}
	return all
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func wrapAt(width int, s string) string {
	var lines []string
	for ; len(s) > width; s = s[width:] {
		lines = append(lines, s[:width])
	}
	return strings.Join(append(lines, s), "\r\n")
}

// disguises are the ways in which a line reaches a log.
var disguises = map[string]func(string) string{
	"bare":         func(s string) string { return s },
	"journal":      func(s string) string { return "Jan 02 03:04:05 cp-1 bootstrap.sh[900]: " + s + "\n" },
	"ISO journal":  func(s string) string { return "2026-01-02T03:04:05+0000 cp-1 kubeadm[900]: " + s + "\n" },
	"console":      func(s string) string { return "[   31.415926] cloud-init[900]: \x1b[0;31m" + s + "\x1b[0m\r\n" },
	"journal JSON": func(s string) string { return `{"MESSAGE":` + quote(s) + `,"SYSLOG_IDENTIFIER":"kubeadm"}` },
	"Ansible":      func(s string) string { return `{"rc": 1, "stderr": ` + quote("[preflight] Reading\n"+s+"\n") + `}` },
	"80 columns":   func(s string) string { return wrapAt(80, "[   31.415926] cloud-init[900]: "+s) },
}

func TestFaults(t *testing.T) {
	for name, disguise := range disguises {
		t.Run(name, func(t *testing.T) {
			for _, f := range faults(t) {
				if d := Classify(disguise(f.log)); !d.Known || d.Action != f.action || !strings.Contains(d.Cause, f.cause) {
					t.Errorf("%s\n got %s: %s\nwant %s: %s", f.log, d.Action, d.Cause, f.action, f.cause)
				}
			}
		})
	}
}

func TestEveryRuleHasAFault(t *testing.T) {
	matched := map[string]bool{}
	for _, f := range faults(t) {
		matched[Classify(f.log).Reason] = true
	}
	for i := range rules {
		if !matched[rules[i].reason] {
			t.Errorf("nothing in testdata/faults gives %q", rules[i].cause)
		}
	}
}

func TestHealthyLogsShowNoKnownFault(t *testing.T) {
	files, err := filepath.Glob("testdata/healthy/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no healthy logs: %v", err)
	}
	for _, file := range files {
		log := readFile(t, file)
		if d := Classify(log); d.Known {
			t.Errorf("%s: got %+v", file, d)
		}
		if d := Classify(log + swapDeath + controlPlaneTimeout); !strings.Contains(d.Cause, "swap is on") {
			t.Errorf("%s hides a later fault: got %+v", file, d)
		}
	}
}
