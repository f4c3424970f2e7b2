package simulation

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/engine"
)

const requestTimeout = 5 * time.Second

var (
	errTimeout = event.Fail("Model", "no answer", "")
	errKilled  = errors.New("killed")
)

// dice depends on what happens and when, and not on which goroutine asks first,
// so that a seed plays out the same way every time.
func (w *world) dice(what string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(what))
	return rand.New(rand.NewPCG(w.seed^uint64(time.Now().UnixNano()), hash.Sum64()))
}

func between(dice *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(dice.Int64N(int64(high-low)))
}

func (w *world) strikes(dice *rand.Rand, weight float64) bool {
	return dice.Float64() < w.faultRate*weight && time.Now().Before(w.calm)
}

// weight aims faults at the rare effects that change something.
func weight(effect string) float64 {
	if slices.Contains([]string{"add", "remove", "promote", "manifest", "look up", "swap", "found"}, effect) {
		return 12
	}
	return 1
}

// local is an effect on the process's own machine, which may crash or pause on either side of it.
func (p *process) local(ctx context.Context, effect string, apply func() error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	dice := p.w.dice(p.m.address + effect)
	time.Sleep(between(dice, time.Millisecond, 60*time.Millisecond))
	// From here on ctx is not looked at: what was sent before a pause arrives after it.
	if !p.survives(dice, weight(effect)) {
		return errKilled
	}
	p.w.Lock()
	p.w.settle()
	err := errKilled
	if !p.dead {
		err = apply()
	}
	p.w.Unlock()
	if !p.survives(dice, weight(effect)) {
		return errKilled
	}
	return err
}

// remote is an effect that needs a quorum. Its request may also be late or its reply lost.
func (p *process) remote(ctx context.Context, effect string, apply func() error) error {
	w := p.w
	err := p.local(ctx, effect, func() error {
		dice := w.dice("network " + p.m.address + effect)
		switch {
		case !p.m.connected() || !w.quorum():
			return errTimeout
		case w.strikes(dice, weight(effect)):
			w.logf("fault: the reply to %s's %s is lost", p.m, effect)
			_ = apply()
		case weight(effect) > 1 && w.strikes(dice, weight(effect)):
			w.logf("fault: %s's %s is delayed", p.m, effect)
			w.later(between(dice, time.Second, 90*time.Second), func() {
				if w.quorum() {
					_ = apply()
				}
			})
		default:
			return apply()
		}
		w.doubt(p.m)
		return errTimeout
	})
	if errors.Is(err, errTimeout) {
		_ = engine.Sleep(ctx, requestTimeout)
	}
	return err
}

func (w *world) later(delay time.Duration, do func()) {
	w.running.Go(func() {
		time.Sleep(delay)
		w.Lock()
		defer w.Unlock()
		w.settle()
		do()
	})
}

// survives may strike a machine, sits out any pause, and reports whether the process is still there.
func (p *process) survives(dice *rand.Rand, weight float64) bool {
	w := p.w
	w.Lock()
	defer w.Unlock()
	if !p.dead && w.strikes(dice, 3*weight) {
		victim := p.m
		if dice.IntN(4) == 0 {
			victim = w.machines[dice.IntN(len(w.machines))]
		}
		w.strike(dice, victim)
	}
	for time.Now().Before(p.m.pausedUntil) && !p.dead {
		pause := time.Until(p.m.pausedUntil)
		w.Unlock()
		time.Sleep(pause)
		w.Lock()
	}
	return !p.dead
}

func (w *world) strike(dice *rand.Rand, m *machine) {
	if !m.on {
		return
	}
	w.settle()
	w.doubt(m)
	length := between(dice, time.Second, 100*time.Second)
	switch kind := dice.IntN(10); {
	case kind < 2:
		w.logf("fault: %s is off for %s", m, length)
		m.powerOff()
		w.later(length, func() { w.boot(m) })
	case kind < 3:
		w.logf("fault: %s's runner is killed", m)
		m.kill()
		w.later(2*time.Second, func() { w.startRunner(m) })
	case kind < 6:
		w.logf("fault: %s is paused for %s", m, length)
		m.pausedUntil = time.Now().Add(length)
	case kind < 7:
		w.logf("fault: %s is cut off for %s", m, length)
		m.isolatedUntil = time.Now().Add(length)
	case kind < 8:
		w.logf("fault: %s cannot reach the others' etcd for %s", m, length)
		m.blindUntil = time.Now().Add(length)
	case w.canLose(m):
		w.replace(dice, m)
	}
}

// canLose keeps to the losses that any design can survive: not one of two voters.
func (w *world) canLose(m *machine) bool {
	if w.shrinking || w.lease == nil || strings.Contains(fmt.Sprint(w.lease.Metadata.Annotations), "condemned") {
		return false
	}
	own := w.at(m.address)
	all, _ := w.voters()
	return own == nil || own.Learner || all >= 3 && w.member(func(m *member) bool { return m.machine.destroyed }) == nil
}

func (w *world) replace(dice *rand.Rand, old *machine) {
	old.powerOff()
	old.destroyed, old.destroyedAt = true, time.Now()
	name, address := old.name, old.address
	switch fresh := len(w.machines) + 1; dice.IntN(3) {
	case 0:
		address = fmt.Sprint("192.0.2.", fresh)
	case 1:
		name, address = fmt.Sprint("cp", fresh), fmt.Sprint("192.0.2.", fresh)
		delete(w.nodes, old.name)
	}
	blank := w.create(name, address, old.first)
	blank.windowOpen = dice.IntN(2) == 0
	w.logf("fault: %s is replaced by %s", old, blank)
	w.later(between(dice, time.Second, time.Minute), func() { w.boot(blank) })
}
