//go:build linux

package sshconn

import (
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/joinery/joinery/internal/ssh/sshtest"
)

func TestRootNeedsNoSudo(t *testing.T) {
	h := newHome(t)
	h.server = sshtest.Start(t, "root", h.key.PublicKey())
	h.target.User, h.target.Port, h.AcceptNew = "root", h.server.Port, true
	h.server.Write("sudo-refusal", "no")
	if got, err := h.output(h.dialer(), "echo ran"); got != "ran" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSudo(t *testing.T) {
	h := newHome(t)
	h.server.Write("sudo-password", `it's $ecret`)
	h.expectFault(noRoot, "sudo wants the password of the user admin", "NOPASSWD")
	h.answer("a", "b", "c", `it's $ecret`)
	h.expectFault(noRoot, "incorrect password")

	user := h.answer("wrong", `it's $ecret`)
	d := h.dialer()
	h.expectLogin(d)
	h.expectLogin(d)
	if commands := strings.Join(h.server.Commands(), "\n"); len(user.asked) != 2 || strings.Contains(commands, "ecret") {
		t.Errorf("asked %q, and ran\n%s", user.asked, commands)
	}

	h.server.Write("sudo-refusal", "sudo: sorry, you must have a tty to run sudo")
	h.expectFault(noRoot, "must have a tty", "without requiretty")
	h.server.Write("profile", "exit 127")
	h.expectFault(noRoot, "has no sudo")
}

func TestFailingScriptAndLostConnectionDiffer(t *testing.T) {
	h := newHome(t)
	_, err := h.output(h.dialer(), "echo the disk is full >&2; exit 1")
	if fault := AsFault(err); fault.Reason != scriptFailed || fault.Cause != "the disk is full" {
		t.Errorf("got %+v", fault)
	}
	conn, err := h.dialer().Dial(t.Context(), h.target)
	h.must(err)
	err = conn.Run(t.Context(), "while echo on; do sleep 0.05; done", func(string) { h.server.Drop() })
	if fault := AsFault(err); fault.Reason != Unreachable {
		t.Errorf("got %+v", fault)
	}
	h.server.Booting.Store(true)
	h.expectFault(Unreachable, "cannot reach "+h.server.Address())
}

func TestScriptThatIsCutOffDoesNotBegin(t *testing.T) {
	h := newHome(t)
	h.server.Write("bin/cat", "#!/bin/sh\nexec head -c 30\n")
	if got, err := h.output(h.dialer(), "echo begun\n"+strings.Repeat(":\n", 100)); got != "" || err == nil {
		t.Errorf("got %q, %v", got, err)
	}
}

// mute is a host that answers no ping.
type mute struct {
	ssh.Conn
	closed chan struct{}
}

func (m mute) Wait() error  { <-m.closed; return nil }
func (m mute) Close() error { close(m.closed); return nil }
func (m mute) SendRequest(string, bool, []byte) (bool, []byte, error) {
	return false, nil, m.Wait()
}

func TestSilenceEndsAConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		watched, began := &watchedConn{Conn: near}, time.Now()
		go func() {
			time.Sleep(21 * time.Second)
			go func() { _, _ = far.Write([]byte{0}) }()
			_, _ = watched.Read(make([]byte, 1))
		}()
		watched.keepAlive(mute{closed: make(chan struct{})})
		if took := time.Since(began); took != 55*time.Second {
			t.Errorf("a host last heard after 21s was given up after %s", took)
		}
	})
}
