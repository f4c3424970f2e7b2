package foundingsim

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
)

// dice depends on what happens and when, and not on which goroutine asks first.
func (w *world) dice(what string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(what))
	return rand.New(rand.NewPCG(w.seed*0x9e3779b97f4a7c15^uint64(time.Now().UnixNano()), hash.Sum64()))
}

func between(dice *rand.Rand, low, high time.Duration) time.Duration {
	return low + time.Duration(dice.Int64N(int64(high-low)))
}

func (w *world) chance(dice *rand.Rand, rate float64) bool {
	return dice.Float64() < rate && time.Now().Before(w.calm)
}

func (w *world) later(delay time.Duration, do func()) {
	w.running.Go(func() {
		time.Sleep(delay)
		w.Lock()
		defer w.Unlock()
		do()
		w.checkInvariant()
	})
}

func (w *world) create(dice *rand.Rand, n int, mayFound bool, bootWithin time.Duration) *machine {
	m := &machine{Member: journal.Member{ID: fmt.Sprint(dice.IntN(1000), "-", len(w.machines)), Name: fmt.Sprint("cp", n), Address: fmt.Sprint("192.0.2.", n)}, mayFound: mayFound}
	w.machines = append(w.machines, m)
	w.later(between(dice, time.Millisecond, bootWithin), func() { w.boot(m) })
	return m
}

func (w *world) boot(m *machine) {
	if m.on = !m.wiped; m.alone() && !m.done && w.sabotage != released {
		m.open = false
	}
	w.startRunner(m)
}

func (w *world) kill(m *machine) {
	if m.process != nil {
		m.process.cancel()
		m.process = nil
	}
}

func (w *world) powerOff(m *machine) {
	w.kill(m)
	m.on, m.pausedUntil = false, time.Time{}
}

func (w *world) strike(dice *rand.Rand, m *machine) {
	if !m.on || m.protected {
		return
	}
	length := between(dice, time.Second, 100*time.Second)
	switch kind := dice.IntN(12); {
	case kind < 3:
		w.logf("fault: %s is off for %s", m, length)
		w.powerOff(m)
		if !w.together && m.mayFound && dice.IntN(2) == 0 && w.standIn(dice, m) {
			return
		}
		w.later(length, func() { w.boot(m) })
	case kind < 4:
		w.logf("fault: %s's runner is killed", m)
		w.kill(m)
		w.later(between(dice, time.Second, 3*time.Second), func() { w.startRunner(m) })
	case kind < 6:
		w.logf("fault: %s is paused for %s", m, length)
		m.pausedUntil = time.Now().Add(length)
	case kind < 9:
		for _, other := range w.machines {
			if !other.protected && (other == m || dice.IntN(3) == 0) {
				w.logf("fault: %s is cut off for %s", other, length)
				other.cutUntil = time.Now().Add(length)
			}
		}
	case kind < 10:
		w.balancerFails(dice)
	default:
		w.wipe(dice, m)
	}
}

// balancerFails keeps below a lone founder's patience.
func (w *world) balancerFails(dice *rand.Rand) {
	if time.Now().After(w.balancer.downUntil) {
		length := between(dice, time.Second, 4*time.Minute)
		w.logf("fault: the balancer is down for %s", length)
		w.balancer.downUntil = time.Now().Add(length)
	}
}

// standIn replaces a lone founder that has died halfway, and brings that back once the stand-in serves.
func (w *world) standIn(dice *rand.Rand, dead *machine) bool {
	if dead.done || dead.decision != journal.Found || dead.built != nil && len(dead.built.members) > 1 || w.count(func(m *machine) bool { return m.protected }) > 0 {
		return false
	}
	w.protect(func(m *machine) bool { return m != dead })
	standIn := w.create(dice, 9, true, 20*time.Second)
	standIn.protected = true
	w.logf("fault: %s stands in for %s", standIn, dead)
	var await func()
	await = func() {
		if standIn.open {
			w.seen["a founder came back after its stand-in"] = true
			w.balancerFails(w.dice("return"))
			w.boot(dead)
		} else if !w.over {
			w.later(between(w.dice("return"), time.Second, 30*time.Second), await)
		}
	}
	await()
	return true
}

// protect has machines be up and within reach from now on.
func (w *world) protect(match func(*machine) bool) {
	for _, m := range w.machines {
		if !m.wiped && match(m) {
			m.protected, m.cutUntil, m.pausedUntil = !w.beyondLimits, time.Time{}, time.Time{}
			if !m.on {
				w.boot(m)
			}
		}
	}
}

// wipe puts a blank machine in m's place, unless that goes beyond what can be survived.
func (w *world) wipe(dice *rand.Rand, m *machine) {
	if w.together && !w.allowTogether(dice, m) || !w.together && !w.allowAlone(dice, m) {
		return
	}
	w.powerOff(m)
	m.wiped = true
	var n int
	_, _ = fmt.Sscanf(m.Name, "cp%d", &n)
	w.logf("fault: %s is replaced by %s", m, w.create(dice, n, m.mayFound, 40*time.Second))
}

// allowTogether lets a majority be blank again only if a survivor can be reached, or the window has closed.
func (w *world) allowTogether(dice *rand.Rand, victim *machine) bool {
	knows := func(m *machine) bool { return m != victim && (m.built != nil || m.vote.Chosen) }
	survivor := func(m *machine) bool { return m != victim && m.built != nil && m.built == w.serving }
	switch {
	case w.beyondLimits, w.serving == nil && victim.vote.Promised.Round == 0, w.count(knows) >= (len(w.listed)+1)/2:
	case w.serving == nil:
		// Nothing has served, so the others may start afresh.
		w.seen["a machine that had voted was wiped"] = true
	case w.count(survivor) > 0 && dice.IntN(4) > 0:
		w.seen["a majority was blank beside a survivor"] = true
		var one bool
		w.protect(func(m *machine) bool {
			first := !one && survivor(m)
			one = one || first
			return first
		})
	default:
		w.windowClosed = true
	}
	return true
}

// allowAlone lets a founder be rebuilt only beside a cluster that stays up.
func (w *world) allowAlone(dice *rand.Rand, victim *machine) bool {
	if victim.built == nil || victim.built != w.serving {
		return w.count(func(m *machine) bool { return m.protected }) == 0 && w.serving == nil
	}
	if w.count(func(m *machine) bool { return m != victim && m.built == w.serving }) <= len(w.serving.members)/2 {
		return false
	}
	w.protect(func(m *machine) bool { return m != victim }) // one that joins later counts towards the quorum too
	if victim.mayFound {
		w.seen["a founder was rebuilt in an outage"] = true
		w.balancerFails(dice)
	}
	return true
}
