package simulation

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// apiServers are those of a cluster whose etcd is external. A machine's manifest stands for its server.
type apiServers struct{ *process }

func (s apiServers) Servers(ctx context.Context) (own bool, others []string) {
	_ = s.local(ctx, "servers", func() error {
		for _, m := range s.w.machines {
			if m == s.m {
				own = m.manifest
			} else if m.manifest && m.connected() {
				others = append(others, m.address)
			}
		}
		return nil
	})
	return own || ctx.Err() != nil, others
}

func (s apiServers) Retire(ctx context.Context) error {
	return s.local(ctx, "remove", func() error {
		s.m.manifest = false
		return nil
	})
}

// retire stands for an operator who runs leave again after every refusal.
func (p *process) retire(ctx context.Context) error {
	if err := membership.RetireServer(ctx, p.joiner.Lock, p.m.address, apiServers{p}, p.joiner.Log); err != nil {
		return event.Wait("Model", "another try", "")
	}
	return p.local(ctx, "clean", func() error {
		p.m.done = true
		return nil
	})
}

// serversLeft has every control plane leave at once, and returns how many API servers remain.
func serversLeft(t *testing.T, seed uint64, sabotage sabotage) (left int) {
	w := &world{seed: seed, sabotage: sabotage, shrinking: true, externalEtcd: true, seen: map[string]bool{}}
	synctest.Test(t, func(*testing.T) {
		w.Lock()
		dice := w.dice("setup")
		w.began, w.calm, w.faultRate = time.Now(), time.Now().Add(2*time.Minute), 0.008
		w.lease = &kube.Lease{Metadata: kube.Meta{ResourceVersion: "1"}}
		for i := range 2 + dice.IntN(2) {
			m := w.create(fmt.Sprint("cp", i+1), fmt.Sprint("192.0.2.", i+1), false)
			m.on, m.leaving, m.manifest = true, true, true
			w.later(between(dice, 0, time.Second), func() { w.startRunner(m) })
		}
		w.Unlock()
		time.Sleep(6 * time.Minute)
		w.Lock()
		for _, m := range w.machines {
			if m.kill(); m.manifest {
				left++
			}
			m.done = true // so that nothing starts it again
		}
		w.Unlock()
		w.running.Wait()
	})
	return left
}

func TestOneAPIServerStaysWithExternalEtcd(t *testing.T) {
	t.Parallel()
	for seed := uint64(1); seed <= *seeds/10; seed++ {
		if left := serversLeft(t, seed, intact); left != 1 {
			t.Fatalf("seed %d left %d API servers", seed, left)
		}
	}
	for seed := uint64(1); serversLeft(t, seed, noCondemning) > 0; seed++ {
		if seed == 2000 {
			t.Fatal("without condemning, no seed stopped the last one")
		}
	}
}
