package podlog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLastWords(t *testing.T) {
	const info = "I1231 07:00:00.000000       1 options.go:263] external host was not specified\n"
	for log, want := range map[string]string{
		"":           "",
		"one\ntwo\n": "two",
		"Error: unknown flag: --bogus\n\nUsage:\n": "unknown flag: --bogus",
		info + `E1231 07:00:00.100000       1 run.go:72] "command failed" err="open /etc/a.yaml: no such file"` + "\n" + info: "open /etc/a.yaml: no such file",
		`{"level":"fatal","msg":"listener failed","error":"bind: address in use","stacktrace":"main.main"}` + "\n":            "listener failed: bind: address in use",
		strings.Repeat(info, 2000) + "panic: no\n\ngoroutine 1 [running]:\n":                                                  "panic: no",
		"Error: " + strings.Repeat("é", 400) + " why\n":                                                                       strings.Repeat("é", 75) + "..." + strings.Repeat("é", 73) + " why",
	} {
		var framed strings.Builder
		for line := range strings.Lines(log) {
			framed.WriteString("2026-12-31T07:00:00.1Z stderr F " + line)
		}
		path := filepath.Join(t.TempDir(), "0.log")
		if err := os.WriteFile(path, []byte(framed.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := LastWords(path); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRefusal(t *testing.T) {
	const (
		syncing = `Dec 31 07:00:00 cp1 kubelet[9]: E1231 07:00:00.0 9 pod_workers.go:1324] "Error syncing pod, skipping" err=`
		sandbox = syncing + `"failed to \"CreatePodSandbox\" for \"etcd-cp1_kube-system(1)\" with CreatePodSandboxError: \"Failed to create sandbox for pod \\\"etcd-cp1_kube-system(1)\\\": ` +
			`rpc error: code = Unknown desc = failed to get sandbox image \\\"r/pause:1\\\": no such host\"" pod="kube-system/etcd-cp1" podUID="1"` + "\n"
		backOff = syncing + `"failed to \"StartContainer\" for \"etcd\" with CrashLoopBackOff: \"back-off 10s\"" pod="kube-system/etcd-cp1" podUID="1"` + "\n"
		mount   = `Error: MountVolume.SetUp failed for volume "a" (UniqueName: "x") pod "etcd-cp1" (UID: "1") : hostPath type check failed: /a is not a file` + "\n"
		parsing = `file.go:187] "Could not process manifest file" err="couldn't parse as pod" path="/etc/kubernetes/manifests/etcd.yaml"` + "\n"
	)
	for log, want := range map[string]string{
		backOff: "",
		strings.ReplaceAll(sandbox+mount, "cp1", "cp10"): "",
		sandbox + backOff: "failed to get sandbox image r/pause:1: no such host",
		sandbox + mount:   "hostPath type check failed: /a is not a file",
		parsing:           "couldn't parse as pod",
	} {
		if got := Refusal(log, "etcd", "cp1"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
