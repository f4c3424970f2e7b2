package foundingsim

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var (
	seeds   = flag.Uint64("seeds", 1000, "how many seeds to simulate in each mode")
	oneSeed = flag.Uint64("seed", 0, "simulate this seed alone, and print what happened")
)

// patience is how long the machines get once the faults have stopped.
const patience = 8 * time.Minute

func simulate(t *testing.T, seed uint64, o options) *world {
	t.Helper()
	w := &world{options: o, seed: seed, clusters: map[string]*cluster{}, seen: map[string]bool{}, balancer: balancer{passes: map[*machine]int{}}}
	synctest.Test(t, func(*testing.T) {
		w.Lock()
		dice := w.dice("setup")
		w.began, w.calm = time.Now(), time.Now().Add(between(dice, 20*time.Second, 150*time.Second))
		w.faultRate, w.lossRate = []float64{0.02, 0.05, 0.15}[dice.IntN(3)], []float64{0, 0.02, 0.2}[dice.IntN(3)]
		spread := []time.Duration{3 * time.Second, 3 * time.Second, time.Minute}[dice.IntN(3)]
		for i := range 3 + 2*dice.IntN(2) {
			if m := w.create(dice, i+1, o.together || i == 0, spread); o.together {
				w.listed = append(w.listed, m.Address)
			}
		}
		for len(w.violations) == 0 && !w.settled() {
			w.Unlock()
			time.Sleep(time.Second)
			w.Lock()
			if dice := w.dice("any time"); w.chance(dice, w.faultRate) {
				w.strike(dice, w.machines[dice.IntN(len(w.machines))])
			}
			w.checkBackends()
			w.checkInvariant()
		}
		if stuck := w.count(func(m *machine) bool { return !m.done }); stuck > 0 && len(w.violations) == 0 && w.canFinish() {
			w.violate("%d machines never finished", stuck)
		}
		w.over = true
		for _, m := range w.machines {
			w.powerOff(m)
			m.wiped = true
		}
		w.Unlock()
		w.running.Wait()
	})
	return w
}

func (w *world) settled() bool {
	limit := patience
	if !w.canFinish() {
		limit /= 4 // long enough to do harm
	}
	return min(time.Since(w.calm), time.Since(w.balancer.downUntil)) > limit || time.Now().After(w.calm) && w.count(func(m *machine) bool { return !m.done }) == 0
}

// canFinish is false if a wipe has left an etcd without a majority of members that know of it. The others then wait for an operator.
func (w *world) canFinish() bool {
	if !slices.ContainsFunc(w.machines, func(m *machine) bool { return m.wiped }) {
		return true
	}
	if w.windowClosed && w.serving == nil {
		return false
	}
	for _, m := range w.machines {
		record := m.vote.Record
		members := record.Members
		if m.built != nil {
			record, members = m.built.record, m.built.members
		}
		left := w.count(func(other *machine) bool {
			return slices.Contains(members, other.Member) && (other.vote.Record.Token == record.Token || other.built != nil && other.built == m.built)
		})
		if relevant := w.serving == nil && !m.wiped || m.built != nil && m.built == w.serving; relevant && len(members) > 0 && left <= len(members)/2 {
			return false
		}
	}
	return true
}

func TestAtMostOneClusterEverServes(t *testing.T) {
	for mode, events := range map[string][]string{
		"together": {"a majority founded without the rest", "a ballot was taken over", "a machine that had voted was wiped", "a majority was blank beside a survivor"},
		"first":    {"a founder was rebuilt in an outage", "a founder came back after its stand-in", "a founder yielded"},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			o := options{together: mode == "together", sabotage: intact}
			if *oneSeed != 0 {
				w := simulate(t, *oneSeed, o)
				if t.Log("\n" + strings.Join(w.trace, "\n")); len(w.violations) > 0 {
					t.Fatal(w.violations)
				}
				return
			}
			seen, failures := map[string]int{}, 0
			for seed := uint64(1); seed <= *seeds && failures < 10; seed++ {
				w := simulate(t, seed, o)
				if len(w.violations) > 0 {
					failures++
					t.Errorf("%s; to see how, run this test with -seed=%d", w.violations[0], seed)
				}
				for event, happened := range w.seen {
					if happened {
						seen[event]++
					}
				}
			}
			for _, event := range slices.Sorted(maps.Keys(seen)) {
				t.Logf("%6d of %d seeds: %s", seen[event], *seeds, event)
			}
			for _, event := range events {
				if seen[event] == 0 {
					t.Errorf("no seed got as far as this: %s", event)
				}
			}
		})
	}
}

func TestTheInvariantCanFail(t *testing.T) {
	const second = "a second cluster served"
	for name, test := range map[string]struct {
		options
		want string
	}{
		"the first release, rebuilt":     {options{sabotage: released}, second},
		"the first release, returning":   {options{sabotage: released}, "a founder came back and served"},
		"blind to a survivor's data":     {options{together: true, sabotage: blindToData}, second},
		"with the survivor out of reach": {options{together: true, beyondLimits: true}, second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := uint64(1); seed <= 5000; seed++ {
				if v := simulate(t, seed, test.options).violations; len(v) > 0 && strings.HasPrefix(v[0], test.want) {
					t.Logf("seed %d: %s", seed, v[0])
					return
				}
			}
			t.Errorf("no seed showed that %s", test.want)
		})
	}
}
