//go:build linux

package cli

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// atTerminal is a command that a person runs.
type atTerminal struct {
	*command
	keyboard *os.File
}

func (f *fleet) startAtTerminal(line string) atTerminal {
	c := f.command(line)
	c.Stdout, c.Stderr = nil, nil
	keyboard, err := pty.StartWithSize(c.Cmd, &pty.Winsize{Cols: 100, Rows: 24})
	f.must(err)
	f.t.Cleanup(func() { _ = keyboard.Close() })
	go func() { _, _ = io.Copy(c.out, keyboard) }()
	return atTerminal{c, keyboard}
}

func (a atTerminal) answer(prompt, keys string) {
	a.f.t.Helper()
	a.await(prompt)
	if strings.HasPrefix(prompt, "Passphrase") {
		a.f.await("end to the echo", a.out, func() bool { return !a.echoes() })
	}
	_, err := a.keyboard.WriteString(keys)
	a.f.must(err)
}

func (a atTerminal) echoes() bool {
	settings, err := unix.IoctlGetTermios(int(a.keyboard.Fd()), unix.TCGETS)
	a.f.must(err)
	return settings.Lflag&unix.ECHO != 0
}

func TestApplyAndResetAtATerminal(t *testing.T) {
	f := newFleet(t, "c1")
	known := f.read(".ssh/known_hosts")
	f.write(".ssh/known_hosts", "")
	f.write("keys/id", f.key.File("sesame"))
	f.expect("apply", 1, "is not known", "--accept-new-host-keys")

	c := f.startAtTerminal("apply")
	c.answer("Trust it? [y/N]", "y\n")
	c.answer("Passphrase for keys/id:", "\x03")
	c.expect(1, "interrupted")
	if !c.echoes() || f.read(".ssh/known_hosts") != known {
		t.Errorf("the echo is off, or known_hosts is %q", f.read(".ssh/known_hosts"))
	}

	colour := regexp.MustCompile("\x1b\\[[0-9]*m")
	f.hosts["c1"].Write("hold", holding)
	c = f.startAtTerminal("apply")
	c.answer("Passphrase for keys/id:", "sesame\n")
	c.await("pulling etcd")
	f.release("c1")
	if out := c.expect(0, "\x1b[1A", "Hosts: 1 done"); strings.Contains(out, "sesame") || !colour.MatchString(out) {
		t.Errorf("the passphrase is shown, or there is no colour: %q", out)
	}

	f.write("keys/id", f.key.File(""))
	f.env = []string{"NO_COLOR=1"}
	c = f.startAtTerminal("reset")
	c.answer("Type its name to go on:", "yes\n")
	if out := c.expect(1, "nothing was changed"); colour.MatchString(out) {
		t.Errorf("colour in spite of NO_COLOR: %q", out)
	}

	f.list("c1 w1")
	f.expect("apply", 0)
	c = f.startAtTerminal("reset w1")
	c.answer("Go on? [y/N]", "\n")
	c.expect(1, "nothing was changed")
	f.expectLeaves("")
	c = f.startAtTerminal("reset")
	c.answer("Type its name to go on:", "demo\n")
	c.expect(0, "Hosts: 2 done")
}
