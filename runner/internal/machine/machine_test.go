package machine

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNameFlag(t *testing.T) {
	for text, want := range map[string]string{
		"KUBELET_EXTRA_ARGS=--hostname-override=Node-1\n":                           "node-1",
		`KUBELET_EXTRA_ARGS="--v=2 --hostname-override ip-10-0-4-95.ec2.internal"`:  "ip-10-0-4-95.ec2.internal",
		"kubelet\x00--hostname-override=first\x00--hostname-override\x00second\x00": "second",
		"# KUBELET_EXTRA_ARGS=--hostname-override=old\n":                            "",
		"--hostname-override=node-${INDEX}":                                         "",
	} {
		if got := nameFlag(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEtcdDataIsSetAsideWhole(t *testing.T) {
	dir := t.TempDir()
	data := EtcdData(dir)
	expect := func(when string, wantUnused, wantLog bool) {
		t.Helper()
		unused, err := data.Unused()
		files, log, err2 := data.Contents()
		if err != nil || err2 != nil || unused != wantUnused || files != wantLog || log != wantLog {
			t.Errorf("%s: unused %t, files %t, log %t, %v, %v", when, unused, files, log, err, err2)
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	must(os.Mkdir(filepath.Join(dir, "lost+found"), 0o700))
	expect("on a new volume", true, false)
	must(os.MkdirAll(filepath.Join(dir, "member/wal"), 0o700))
	must(os.WriteFile(filepath.Join(dir, "member/wal/0.wal"), []byte("entries"), 0o600))
	expect("with a member", false, true)

	aside, err := data.SetAside()
	must(err)
	expect("afterwards, so that a machine that has left can join again", true, false)
	if kept, err := os.ReadFile(filepath.Join(aside, "wal/0.wal")); string(kept) != "entries" {
		t.Errorf("the log was not kept: %v", err)
	}
}
