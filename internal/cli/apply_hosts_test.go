//go:build linux

package cli

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/plan"
)

const journalPath = "/var/lib/joinery/journal.json"

func TestNoHostSteersTheTerminal(t *testing.T) {
	const escapes, inJSON = "\x1b[2J\u009b\a", `\u001b[2J\u009b\u0007`
	f := newFleet(t, "c1")
	expect := func(line string, code int, parts ...string) {
		t.Helper()
		for _, line := range []string{line, line + " --json"} {
			if out := f.expect(line, code, parts...); strings.ContainsAny(out, "\x1b\u009b\a") || strings.Contains(out, `\u001b`) {
				t.Errorf("%s printed %q", line, out)
			}
		}
	}
	f.hosts["c1"].Write("bin/sync", "#!/bin/sh\necho 'no disk"+escapes+"' >&2; exit 1\n")
	expect("apply", 1, "c1 cannot be made the founder (no disk")
	f.hosts["c1"].Write("bin/sync", "#!/bin/sh\n")
	f.expect("apply", 0)

	f.list("c1 w1 w2 w3")
	f.hosts["c1"].Write(plan.DonePath, "a node"+escapes)
	f.hosts["w1"].Write("processor", "riscv"+escapes)
	f.hosts["w2"].Write("hold", `{"state":"stopped","step":"s`+inJSON+`","message":"too old`+inJSON+`","advice":"`+inJSON+`","kind":"`+inJSON+`","reason":"`+inJSON+`"}`)
	f.hosts["w3"].Write("profile", "echo 'no shell"+escapes+"' >&2; exit 1")
	expect("apply", 1, "a node", "riscv", "too old", "no shell")
}

func TestApplyReadsJournalsAndRefusesClones(t *testing.T) {
	f := newFleet(t, "c1 c2 c3 w1 w2")
	f.expect("apply", 0)
	f.hosts["c2"].Write(journalPath, `{"version": 99, "id": "A", "decision": "elected", "more": {}}`)
	f.hosts["w1"].Write(journalPath, "")
	f.expect("apply", 0, "Hosts: 5 done")
	f.expect("reset w1 --yes", 1, "journal on it is damaged", "nothing was changed")

	f.hosts["c2"].Write(journalPath, `{"version": 99, "passed": {}}`)
	f.hosts["c3"].Write(journalPath, "")
	f.hosts["w2"].Write("/run/joinery/cloned", "")
	f.expect("apply", 1, "Hosts: 2 done, 3 refused", "is from a newer release", "journal on it is damaged", "its disk is a clone")
	f.expect("apply --json", 1, `"kind":"failed","reason":"DiskCloned"`, `"reason":"JournalUnusable"`)
	f.expect("reset c2 --yes --json", 1, `"reason":"HostUnusable"`)
}
