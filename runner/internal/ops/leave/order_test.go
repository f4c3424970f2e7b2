package leave

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// machine is a control plane, and its journal.
type machine struct {
	t      *testing.T
	done   map[string]bool
	passed map[string]bool
	facts  func() Facts
	broken string
	// fuse is how many more effects it lives through, or negative.
	fuse int
}

func newMachine(t *testing.T) *machine {
	return &machine{t: t, done: map[string]bool{}, passed: map[string]bool{}, fuse: -1, facts: func() Facts { return Facts{Stake: membership.Spare} }}
}

type killed struct{}

func (m *machine) burn() {
	if m.fuse--; m.fuse == -1 {
		panic(killed{})
	}
}

// effect checks that it comes after one thing, and never after another.
func (m *machine) effect(name, after, before string) error {
	m.burn()
	if name == m.broken {
		return event.Wait("Stuck", "a miracle", "mend it")
	}
	if after != "" && !m.done[after] || m.done[before] {
		m.t.Errorf("%s came after %v", name, m.done)
	}
	m.done[name] = true
	m.burn()
	return nil
}

func (m *machine) Observe(context.Context) Facts {
	if m.done["clean"] {
		m.t.Error("it looked at the cluster without its keys")
	}
	return m.facts()
}

func (m *machine) Drain(context.Context) error { return m.effect("drain", "", "resign") }
func (m *machine) Resign(context.Context) error {
	return errors.Join(m.Pass(journal.LeaveCommitted), m.effect("resign", "", "stop"))
}
func (m *machine) Reinstate() error                  { return m.effect("reinstate", "", "stop") }
func (m *machine) StopKubelet(context.Context) error { return m.effect("stop", "", "") }
func (m *machine) RemovePods(context.Context) error  { return m.effect("pods", "stop", "") }
func (m *machine) Deregister(context.Context) error  { return m.effect("deregister", "pods", "clean") }
func (m *machine) Clean(context.Context) error       { return m.effect("clean", "stop", "") }
func (m *machine) Passed(stage string) bool          { return m.passed[stage] }
func (m *machine) Pass(stages ...string) error {
	m.burn()
	for _, stage := range stages {
		m.passed[stage] = true
	}
	return nil
}

func (m *machine) leave(o Options) (err error) {
	o.Timeout = time.Minute
	synctest.Test(m.t, func(t *testing.T) {
		defer func() {
			if r := recover(); r == (killed{}) {
				err = errors.New("killed")
			} else if r != nil {
				panic(r)
			}
		}()
		err = Run(t.Context(), &engine.Engine{Log: slog.New(slog.DiscardHandler), Report: func(context.Context, event.Event) {}}, m, m, o)
	})
	return err
}

func (m *machine) expect(want string) {
	m.t.Helper()
	var got []string
	for _, name := range strings.Fields("drain resign reinstate stop pods deregister clean") {
		if m.done[name] {
			got = append(got, name)
		}
	}
	if strings.Join(got, " ") != want {
		m.t.Errorf("it did %q, want %q", got, want)
	}
}

const everything = "drain resign stop pods deregister clean"

func TestKilledAnywhereItFinishes(t *testing.T) {
	for fuse := 0; ; fuse++ {
		m := newMachine(t)
		if m.fuse = fuse; m.leave(Options{}) == nil {
			if fuse < 12 {
				t.Errorf("there were only %d places to be killed at", fuse)
			}
			return
		}
		if err := m.leave(Options{}); err != nil {
			t.Fatalf("killed at %d: %v", fuse, err)
		}
		m.expect(everything)
	}
}

func TestStepThatCannotFinish(t *testing.T) {
	for _, test := range []struct{ broken, plain, forced string }{
		{"drain", "", "resign stop pods deregister clean"},
		{"resign", "drain reinstate", "drain reinstate"},
		{"stop", "drain resign", "drain resign"},
		{"deregister", "drain resign stop pods", "drain resign stop pods clean"},
	} {
		for force, want := range map[bool]string{false: test.plain, true: test.forced} {
			m := newMachine(t)
			m.broken = test.broken
			err := m.leave(Options{Force: force})
			m.expect(want)
			if (err == nil) != m.done["clean"] || err != nil && !strings.Contains(err.Error(), "waiting for a miracle; mend it") {
				t.Errorf("%s, force %t: %v", test.broken, force, err)
			}
		}
	}
}

func TestForceOutwaitsABlink(t *testing.T) {
	m, looks := newMachine(t), 0
	m.facts = func() Facts {
		if looks++; looks < 5 {
			return Facts{API: errors.New("no answer")}
		}
		return Facts{}
	}
	if err := m.leave(Options{Force: true}); err != nil {
		t.Fatal(err)
	}
	m.expect(everything)
}

func TestLastControlPlane(t *testing.T) {
	m := newMachine(t)
	m.facts = func() Facts { return Facts{Stake: membership.Last, Why: membership.ErrLastVoter} }
	if err := m.leave(Options{Force: true}); event.Of(err).Reason != "LastControlPlane" || len(m.passed) > 0 {
		t.Errorf("got %v, and the journal has %v", err, m.passed)
	}
	m.expect("")
	if err := m.leave(Options{DestroyCluster: true}); err != nil {
		t.Fatal(err)
	}
	m.expect("stop pods clean")
}
