//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

func TestSSHChangedHostKey(t *testing.T) {
	l := newLaptop(t, userdata.NewSpec(1, 0))
	l.writeSpec()
	m := l.machine("cp1")
	l.boot(m)
	l.expect(0, "cp1=planned", "apply", "--dry-run", "--connect-timeout=1m")

	known := l.file(".ssh/known_hosts")
	newKey, err := m.NewHostKey()
	l.must(err)
	l.run(m, "systemctl", "restart", "ssh")
	logins := func() int { return strings.Count(l.run(m, "journalctl", "--unit=ssh"), "Accepted publickey") }
	before := logins()

	l.put(".ssh/config", l.file(".ssh/config")+"StrictHostKeyChecking no\n")
	outcome := l.expect(1, "cp1=refused", "apply", "--accept-new-host-keys")
	l.assertMentions("the refusal", outcome.events, "has changed", ssh.FingerprintSHA256(newKey), ssh.FingerprintSHA256(l.hostKeys[m]), "ssh-keygen")
	if _, err := m.Stat(plan.Path); !errors.Is(err, fs.ErrNotExist) || before == 0 || logins() != before || l.file(".ssh/known_hosts") != known {
		t.Errorf("the plan: %v; %d logins, then %d; known_hosts:\n%s", err, before, logins(), l.file(".ssh/known_hosts"))
	}
}

func TestSSHSudoWithPassword(t *testing.T) {
	const password = `it's a "pass" $word`
	l := newLaptop(t, userdata.NewSpec(1, 0))
	l.writeSpec()
	m := l.machine("cp1")
	l.must(m.WriteFile(lab.SudoersPath, []byte(sshUser+" ALL=(ALL) ALL\n"), 0o440))
	l.boot(m)
	outcome := l.expect(1, "cp1=failed", "apply", "--dry-run", "--connect-timeout=1m")
	l.assertMentions("without a terminal, the output", outcome.events, "sudo wants the password")
	_, err := m.RunInput(l.ctx, strings.NewReader(sshUser+":"+password+"\n"), "chpasswd")
	l.must(err)

	keyboard, terminal, err := pty.Open()
	l.must(err)
	defer keyboard.Close()
	screen := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(keyboard) // ends in an error once the terminal is closed
		screen <- text
	}()
	cmd := l.command("apply", "--dry-run", "--timeout=1m")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	l.must(l.StartAsOperator(cmd))
	l.await(time.Minute, func(context.Context) error {
		settings, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
		if err == nil && settings.Lflag&unix.ECHO != 0 {
			return errors.New("apply does not ask for the password")
		}
		return err
	})
	_, err = keyboard.WriteString(password + "\n")
	l.must(errors.Join(err, terminal.Close()))
	err, text := cmd.Wait(), string(<-screen)
	l.assertMentions("the terminal", text, "Password for sudo", "would found the cluster")
	if err != nil || strings.Contains(text+l.run(m, "journalctl", "--all"), password) {
		t.Errorf("apply failed (%v), or its password is on the screen or in the journal:\n%s", err, text)
	}
}
