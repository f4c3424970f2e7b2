package provision

import (
	"context"
	"errors"
	"time"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/node/event"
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
	// ConnectTimeout is how long a host that does not answer is waited for.
	ConnectTimeout time.Duration
	Report         func(display.Event)
	// LoadRunner returns the runner for an architecture. It is called once for each that is needed.
	LoadRunner func(ctx context.Context, architecture string) ([]byte, error)
}

// session is the way to one host, across lost connections. One goroutine uses it at a time.
type session struct {
	Access
	host *Host
	conn *sshconn.Conn
	// onRetry, if set, is told of each attempt that will be followed by another.
	onRetry func()
	// last is the host's latest event.
	last event.Event
	// retrying is the fault that it is being tried again for, if it is.
	retrying *sshconn.Fault
}

func (a Access) newSession(h *Host) *session {
	ses := &session{Access: a, host: h}
	ses.progress("connect", "logging in")
	return ses
}

// relay reports an event, which may be the runner's own.
func (ses *session) relay(e event.Event) {
	if e.State == event.Stopped {
		e.State = display.Failed
	}
	ses.last = e
	ses.Report(display.Event{Host: ses.host.Label, Role: ses.host.role(), Event: e})
}

func (ses *session) report(state event.State, step, message, advice string) {
	ses.relay(event.Event{State: state, Step: step, Message: message, Advice: advice})
}

func (ses *session) progress(step, message string) { ses.report(event.Running, step, message, "") }

// do runs work again on a new connection whenever one is lost, so work must bear repeating.
func (ses *session) do(ctx context.Context, work func(*sshconn.Conn) error) (err error) {
	since, pause, refusals := time.Now(), firstPause, 0
	for attempt := 1; ; attempt++ {
		if ses.conn == nil {
			ses.conn, err = ses.Dialer.Dial(ctx, ses.host.target)
		}
		if began := time.Now(); ses.conn != nil {
			ses.retrying = nil
			if err = work(ses.conn); err == nil {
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
		if fault.Reason == sshconn.LoginRefused && attempt > 1 && refusals < maxRefusals {
			refusals, pause = refusals+1, maxPause
		} else if fault.Reason != sshconn.Unreachable {
			return err
		}
		ses.close()
		if time.Since(since)+pause > ses.ConnectTimeout {
			return err
		}
		ses.retrying = fault
		ses.relay(event.Event{
			State: event.Running, Step: "connect", Message: fault.Cause + "; trying again", Advice: fault.Advice, Kind: event.Failed, Reason: fault.Reason,
		})
		if ses.onRetry != nil {
			ses.onRetry()
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, maxPause)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (ses *session) run(ctx context.Context, script string) error {
	return ses.do(ctx, func(conn *sshconn.Conn) error { return conn.Run(ctx, script, nil) })
}

func (ses *session) survey(ctx context.Context, c *Cluster) (f *facts, err error) {
	err = ses.do(ctx, func(conn *sshconn.Conn) (err error) {
		f, err = c.survey(ctx, conn)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// fail ends the host's part with an error. If that is only that ctx has ended, its last news stands.
func (ses *session) fail(ctx context.Context, err error) {
	fault, state, step := sshconn.AsFault(err), display.Failed, ses.last.Step
	switch {
	case ctx.Err() != nil && ses.retrying != nil:
		fault, state, step = ses.retrying, display.Unreachable, ""
	case ctx.Err() != nil:
		ses.last.State = display.Unfinished
		ses.relay(ses.last)
		return
	case errors.As(err, new(*refusal)), fault.Reason == sshconn.Untrusted:
		state, step = display.Refused, ""
	case fault.Reason == sshconn.Unreachable:
		state, step = display.Unreachable, ""
	}
	ses.relay(event.Event{State: state, Step: step, Message: fault.Cause, Advice: fault.Advice, Kind: event.Failed, Reason: fault.Reason})
}

func (ses *session) close() {
	if ses.conn != nil {
		ses.conn.Close()
		ses.conn = nil
	}
}

// unsuccessful returns the hosts that have not ended as they were meant to.
func unsuccessful(sessions []*session) (hosts []*Host) {
	for _, ses := range sessions {
		if !display.Succeeded(ses.last.State) {
			hosts = append(hosts, ses.host)
		}
	}
	return hosts
}
