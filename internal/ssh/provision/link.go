package provision

import (
	"context"
	"errors"
	"time"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/ssh/sshconn"
)

const (
	firstPause = 500 * time.Millisecond
	maxPause   = 4 * time.Second
	// steadyAfter is how long a connection must last for its loss to start the wait afresh.
	steadyAfter = 10 * time.Second
	// maxRefusals stays below what gets an address banned.
	maxRefusals = 4
)

// Access is how hosts are reached, and where their news goes.
type Access struct {
	Dialer *sshconn.Dialer
	// Patience is how long a host that does not answer is waited for.
	Patience time.Duration
	Report   func(display.Event)
	// LoadRunner returns the runner for an architecture. It is called once for each that is needed.
	LoadRunner func(ctx context.Context, architecture string) ([]byte, error)
}

// link is the way to one host, across lost connections. One goroutine uses it at a time.
type link struct {
	Access
	host *Host
	conn *sshconn.Conn
	// onLate, if set, is told of each attempt that will be followed by another.
	onLate func()
	// last is the host's latest event.
	last display.Event
	// waitingOut is the fault that it is being tried again for, if it is.
	waitingOut *sshconn.Fault
}

func (a Access) newLink(h *Host) *link {
	l := &link{Access: a, host: h}
	l.say("connect", "logging in")
	return l
}

func (l *link) report(state display.State, step, message, advice string) {
	l.last = display.Event{Host: l.host.Label, Role: l.host.role(), State: state, Step: step, Message: message, Advice: advice}
	l.Report(l.last)
}

func (l *link) say(step, message string) { l.report(display.Running, step, message, "") }

// do runs work again on a new connection whenever one is lost, so work must bear repeating.
func (l *link) do(ctx context.Context, work func(*sshconn.Conn) error) (err error) {
	since, pause, refusals := time.Now(), firstPause, 0
	for attempt := 1; ; attempt++ {
		if l.conn == nil {
			l.conn, err = l.Dialer.Dial(ctx, l.host.target)
		}
		if began := time.Now(); l.conn != nil {
			l.waitingOut = nil
			if err = work(l.conn); err == nil {
				return nil
			}
			if time.Since(began) > steadyAfter {
				since, pause = time.Now(), firstPause
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		fault := sshconn.AsFault(err)
		// A host that has only just come up may not have been given its users yet.
		if fault.Kind == sshconn.LoginRefused && attempt > 1 && refusals < maxRefusals {
			refusals, pause = refusals+1, maxPause
		} else if fault.Kind != sshconn.Unreachable {
			return err
		}
		l.close()
		if time.Since(since)+pause > l.Patience {
			return err
		}
		l.waitingOut = fault
		l.report(display.Running, "connect", fault.Cause+"; trying again", fault.Advice)
		if l.onLate != nil {
			l.onLate()
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, maxPause)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (l *link) run(ctx context.Context, script string) error {
	return l.do(ctx, func(conn *sshconn.Conn) error { return conn.Run(ctx, script, nil) })
}

func (l *link) survey(ctx context.Context, c *Cluster) (f *facts, err error) {
	err = l.do(ctx, func(conn *sshconn.Conn) (err error) {
		f, err = c.survey(ctx, conn)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// fail ends the host's part with an error. If that is only that ctx has ended, its last news stands.
func (l *link) fail(ctx context.Context, err error) {
	if r, ok := errors.AsType[*refusal](err); ok && ctx.Err() == nil {
		l.report(display.Refused, "", r.cause, r.advice)
		return
	}
	switch fault := sshconn.AsFault(err); {
	case ctx.Err() != nil && l.waitingOut != nil:
		l.report(display.Unreachable, "", l.waitingOut.Cause, l.waitingOut.Advice)
	case ctx.Err() != nil:
		l.report(display.Unfinished, l.last.Step, l.last.Message, l.last.Advice)
	case fault.Kind == sshconn.Untrusted:
		l.report(display.Refused, "", fault.Cause, fault.Advice)
	case fault.Kind == sshconn.Unreachable:
		l.report(display.Unreachable, "", fault.Cause, fault.Advice)
	default:
		l.report(display.Failed, l.last.Step, fault.Cause, fault.Advice)
	}
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}

// notGood returns the hosts that have not ended as they were meant to.
func notGood(links []*link) (hosts []*Host) {
	for _, l := range links {
		if !l.last.State.Good() {
			hosts = append(hosts, l.host)
		}
	}
	return hosts
}
