package simulation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// machine is what outlives a runner.
type machine struct {
	id, name, address string
	first, windowOpen bool
	// leaving has each of its processes leave instead of join.
	leaving bool

	// Its disk. data is the ID of the member whose log is there.
	decision       journal.Decision
	memberID, data string
	manifest, done bool

	on, destroyed                          bool
	destroyedAt, etcdStarts                time.Time
	pausedUntil, isolatedUntil, blindUntil time.Time
	heartbeat                              time.Duration
	process                                *process
}

func (m *machine) String() string { return m.name + "#" + m.id }

func (m *machine) connected() bool {
	now := time.Now()
	return m.on && !now.Before(m.pausedUntil) && !now.Before(m.isolatedUntil)
}

func (m *machine) kill() {
	if m.process != nil {
		m.process.dead = true
		m.process.cancel()
		m.process = nil
	}
}

func (m *machine) powerOff() {
	m.kill()
	m.on, m.pausedUntil = false, time.Time{}
}

func (w *world) create(name, address string, first bool) *machine {
	m := &machine{id: fmt.Sprint(len(w.machines) + 1), name: name, address: address, first: first, windowOpen: true}
	w.machines = append(w.machines, m)
	return m
}

func (w *world) boot(m *machine) {
	m.on = !m.destroyed
	w.startRunner(m)
}

// process is one run of the runner.
type process struct {
	w      *world
	m      *machine
	dead   bool
	cancel context.CancelFunc

	joiner   *membership.Joiner
	leaver   *membership.Leaver
	search   *founding.Search
	tookLock time.Time
	// blindSpot is set if the cluster could not be reached at some look for it.
	blindSpot bool
}

func (w *world) startRunner(m *machine) {
	if !m.on || m.done || m.process != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{w: w, m: m, cancel: cancel}
	m.process = p
	log := slog.New(slog.NewTextHandler(p, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key != slog.MessageKey {
			return slog.Attr{}
		}
		return a
	}}))
	peerURL := etcd.PeerURL(m.address)
	p.joiner = &membership.Joiner{
		Name: m.name, PeerURL: peerURL, Etcd: p, Disk: p.Disk, Machine: p, Log: log,
		Lock: lock.New(p, lock.Holder{ID: m.id, Name: m.name, PeerURL: peerURL}),
	}
	p.search = &founding.Search{Endpoint: "endpoint", Ask: p.ask}
	loop := &engine.Engine{Deadline: 20 * time.Minute, Log: log, Report: func(context.Context, event.Event) {}, Random: w.dice("jitter " + m.id).Float64}
	leaving, first, decision := m.leaving, m.first, m.decision
	w.running.Go(func() {
		defer cancel()
		if err := p.run(ctx, loop, leaving, first, decision); err != nil && ctx.Err() == nil {
			w.Lock()
			defer w.Unlock()
			w.violate("a runner stopped: %s: %v", m, err)
		}
	})
}

// Write takes the runner's log.
func (p *process) Write(line []byte) (int, error) {
	p.w.Lock()
	defer p.w.Unlock()
	if !p.dead {
		p.w.logf("%s: %s", p.m, strings.TrimSpace(strings.TrimPrefix(string(line), "msg=")))
	}
	return len(line), nil
}

// run keeps the real order, without the steps that touch only the machine.
func (p *process) run(ctx context.Context, e *engine.Engine, leaving, first bool, decision journal.Decision) error {
	step := func(name string, run func(context.Context) error) engine.Step {
		return engine.Step{Name: name, Limit: membership.AttemptLimit, Run: run}
	}
	if p.w.externalEtcd {
		return e.Run(ctx, step("leave", p.retire))
	}
	if leaving {
		return e.Run(ctx, step("leave", p.leave))
	}
	if first && decision != journal.Join {
		decide := step("decide", p.decide)
		decide.Once, decide.Done = true, func() bool { return decision == journal.Found }
		if err := e.Run(ctx, decide, step("found", p.found), step("verify", p.verify)); !errors.Is(err, engine.ErrMoot) {
			return err
		}
	}
	join := step("join-etcd", p.joiner.Attempt)
	join.Done = p.joiner.Admitted
	return e.Run(ctx, join, step("register", p.register), step("verify", p.verify))
}

func (p *process) ask(ctx context.Context, _ string) founding.Answer {
	answer := founding.Silent
	_ = p.local(ctx, "ask", func() error {
		_, up := p.w.voters()
		if up == 0 || !p.m.connected() {
			p.blindSpot = true
		} else if p.w.dice("balancer").IntN(10) > 0 {
			answer = founding.Ours
		}
		return nil
	})
	return answer
}

func (p *process) decide(ctx context.Context) error {
	decision := journal.Found
	if err := p.search.Attempt(ctx); errors.Is(err, founding.ErrExists) {
		decision = journal.Join
	} else if err := cmp.Or(founding.CheckWindow("endpoint", time.Time{}, p.m.windowOpen), err); err != nil {
		return err
	}
	return p.local(ctx, "journal", func() error {
		w := p.w
		switch {
		case decision == journal.Join:
			w.seen["a rebuilt founder joined"] = true
		case !p.m.windowOpen:
			w.violate("a cluster was founded after the window had closed: %s", p.m)
		case len(w.members) > 0 && !p.blindSpot:
			w.violate("a second cluster was founded beside a reachable one: %s", p.m)
		case len(w.members) > 0:
			w.excused = true
			p.m.powerOff()
		}
		if p.m.decision = decision; decision == journal.Join {
			return engine.ErrMoot
		}
		return nil
	})
}

func (p *process) found(ctx context.Context) error {
	err := p.local(ctx, "found", func() error {
		if !p.m.manifest {
			p.m.manifest, p.w.nodes[p.m.name] = true, true
			p.w.add(p.m, false)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return lock.Publish(ctx, p)
}

func (p *process) register(ctx context.Context) error {
	if err := engine.Sleep(ctx, 5*time.Second); err != nil {
		return err
	}
	return p.remote(ctx, "register", func() error {
		p.w.nodes[p.m.name] = true
		return nil
	})
}

func (p *process) verify(ctx context.Context) error {
	if err := p.joiner.Confirm(ctx); err != nil {
		return err
	}
	return p.local(ctx, "done", func() error {
		p.m.done = true
		return nil
	})
}
