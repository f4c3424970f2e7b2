package simulation

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var (
	seeds   = flag.Uint64("seeds", 2000, "how many seeds to simulate")
	oneSeed = flag.Uint64("seed", 0, "simulate this seed alone, and print what happened")
)

// patience is how long the machines get once the faults have stopped.
const patience = 15 * time.Minute

func simulate(t *testing.T, seed uint64, sabotage sabotage) *world {
	t.Helper()
	w := &world{seed: seed, sabotage: sabotage, nodes: map[string]bool{}, seen: map[string]bool{}}
	synctest.Test(t, func(*testing.T) {
		w.Lock()
		dice := w.dice("setup")
		w.began, w.calm = time.Now(), time.Now().Add(between(dice, 30*time.Second, 5*time.Minute))
		w.faultRate = []float64{0.0005, 0.001, 0.002, 0.004}[dice.IntN(4)]
		for i := range 3 + 2*dice.IntN(2) {
			m := w.create(fmt.Sprint("cp", i+1), fmt.Sprint("192.0.2.", i+1), i == 0)
			w.later(between(dice, 0, 3*time.Second), func() { w.boot(m) })
		}
		busy := func(m *machine) bool { return !m.destroyed && !m.done }
		for !w.excused && len(w.violations) == 0 && time.Since(w.calm) < patience && slices.ContainsFunc(w.machines, busy) {
			w.Unlock()
			time.Sleep(10 * time.Second)
			w.Lock()
		}
		w.calm = time.Now()
		for _, m := range w.machines {
			if busy(m) {
				m.powerOff()
				m.done, m.destroyed = false, w.excused
				m.process = &process{cancel: func() {}} // so that nothing starts it again
			}
		}
		w.Unlock()

		// Requests that are still on their way may yet do harm.
		w.running.Wait()
		time.Sleep(2 * time.Minute)
		if !w.excused && len(w.violations) == 0 {
			w.check()
		}
	})
	return w
}

func TestInvariantsHoldUnderFaults(t *testing.T) {
	t.Parallel()
	if *oneSeed != 0 {
		w := simulate(t, *oneSeed, intact)
		t.Log("\n" + strings.Join(w.trace, "\n"))
		if len(w.violations) > 0 {
			t.Fatal(w.violations)
		}
		return
	}

	seen := map[string]int{}
	for seed := uint64(1); seed <= *seeds; seed++ {
		w := simulate(t, seed, intact)
		if len(w.violations) > 0 {
			t.Fatalf("%s; to see how, run this test with -seed=%d", w.violations[0], seed)
		}
		for event := range w.seen {
			seen[event]++
		}
		if w.excused {
			seen["a rebuilt founder could reach nothing inside the window, which ends the run"]++
		}
	}
	for _, event := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%5d of %d seeds: %s", seen[event], *seeds, event)
	}
	for _, event := range []string{
		"the lock was taken over", "a learner was removed", "a replaced voter was removed", "data was moved aside",
		"a removal lost the race with a promotion or a reboot", "a paused kubeadm added its member again", "a rebuilt founder joined",
	} {
		if seen[event] == 0 {
			t.Errorf("no seed got as far as this: %s", event)
		}
	}
}

func TestInvariantsFailWithoutSafeguard(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		sabotage sabotage
		want     string
	}{
		"gate":       {noGate, "etcd was asked to grow past a dead voter"},
		"condemning": {noCondemning, "the voter of a finished machine was removed"},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := uint64(1); seed <= 5000; seed++ {
				if v := simulate(t, seed, test.sabotage).violations; len(v) > 0 && strings.HasPrefix(v[0], test.want) {
					t.Logf("seed %d: %s", seed, v[0])
					return
				}
			}
			t.Errorf("no seed showed that %s", test.want)
		})
	}
}
