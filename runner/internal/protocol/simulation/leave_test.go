package simulation

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

func (p *process) HandOver(context.Context, etcd.Member, etcd.Member) (bool, error) {
	return false, nil
}

func (p *process) Retire(ctx context.Context) error {
	return p.local(ctx, "retire", func() error { return nil })
}

// leave stands for an operator who runs it again after every failure.
func (p *process) leave(ctx context.Context) error {
	if p.leaver == nil {
		p.leaver = membership.NewLeaver(p.joiner, p)
	}
	if err := p.leaver.Attempt(ctx); errors.Is(err, membership.ErrLastVoter) {
		return event.Wait("Model", "another control plane", "")
	} else if err != nil {
		return err
	}
	return p.local(ctx, "clean", func() error {
		if p.w.byID(p.m.data) != nil {
			p.w.violate("a machine was cleaned while its member was still in etcd: %s", p.m)
		}
		delete(p.w.nodes, p.m.name)
		p.m.manifest, p.m.data, p.m.done = false, "", true
		return nil
	})
}

// shrink has every machine of a cluster try to leave at once, but for one that may be down for good.
func shrink(t *testing.T, seed uint64, sabotage sabotage) *world {
	t.Helper()
	w := &world{seed: seed, sabotage: sabotage, shrinking: true, nodes: map[string]bool{}, seen: map[string]bool{}}
	synctest.Test(t, func(*testing.T) {
		w.Lock()
		dice := w.dice("setup")
		w.began, w.calm, w.faultRate = time.Now(), time.Now().Add(3*time.Minute), []float64{0.001, 0.004, 0.008}[dice.IntN(3)]
		w.lease = &kube.Lease{Metadata: kube.Meta{ResourceVersion: "1"}}
		size, oneDown, want := 3+dice.IntN(3), dice.IntN(2) == 0, 1
		if oneDown {
			want = 3 // the fewest that can outvote it
		}
		for i := range size {
			m := w.create(fmt.Sprint("cp", i+1), fmt.Sprint("192.0.2.", i+1), false)
			own := w.add(m, false)
			own.Name, m.memberID, m.data, m.manifest, w.nodes[m.name] = m.name, own.ID, own.ID, true, true
			if m.destroyed = oneDown && i == 0; !m.destroyed {
				m.on, m.leaving = true, true
				w.later(between(dice, 0, 3*time.Second), func() { w.startRunner(m) })
			}
		}
		for time.Since(w.calm) < patience && len(w.members) > want && len(w.violations) == 0 {
			w.Unlock()
			time.Sleep(10 * time.Second)
			w.Lock()
		}
		// Those that remain go on trying, and requests that are on their way may yet do harm.
		w.calm = time.Now()
		w.Unlock()
		time.Sleep(3 * time.Minute)

		w.Lock()
		var finished int
		for _, m := range w.machines {
			if m.kill(); m.done {
				finished++
			}
			m.done = true // so that nothing starts it again
		}
		if !w.quorum() {
			w.violate("leavers took etcd's quorum")
		} else if len(w.members) != want || finished != size-want {
			w.violate("%d of %d machines left, and etcd has %d members, not %d", finished, size, len(w.members), want)
		}
		w.Unlock()
		w.running.Wait()
	})
	return w
}

func TestLeaversKeepQuorum(t *testing.T) {
	t.Parallel()
	var takeovers int
	for seed := uint64(1); seed <= *seeds/10; seed++ {
		w := shrink(t, seed, intact)
		if len(w.violations) > 0 {
			t.Fatalf("seed %d: %s\n%s", seed, w.violations[0], strings.Join(w.trace, "\n"))
		}
		if w.seen["the lock was taken over"] {
			takeovers++
		}
	}
	if t.Logf("the lock was taken over in %d seeds", takeovers); takeovers == 0 {
		t.Error("no fault struck a holder")
	}
}

func TestLeaversTakeQuorumWithoutSafeguard(t *testing.T) {
	t.Parallel()
	for name, sabotage := range map[string]sabotage{"gate": noGate, "condemning": noCondemning} {
		t.Run(name, func(t *testing.T) {
			for seed := uint64(1); seed <= 2000; seed++ {
				if v := shrink(t, seed, sabotage).violations; len(v) > 0 && v[0] == "leavers took etcd's quorum" {
					t.Logf("seed %d", seed)
					return
				}
			}
			t.Error("no seed lost quorum")
		})
	}
}
