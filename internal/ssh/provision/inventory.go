package provision

import (
	"context"
	"slices"
	"sync"

	"github.com/joinery/joinery/internal/node/event"
)

// inventory collects the observations as hosts answer. It is safe for concurrent use.
type inventory struct {
	cluster identity
	changed chan struct{}

	mu  sync.Mutex
	all observations
	// tried has the hosts whose first attempt is over.
	tried map[*Host]bool
}

func newInventory(c *Cluster) *inventory {
	inv := &inventory{cluster: c.identity, changed: make(chan struct{}, 1), tried: map[*Host]bool{}}
	for _, h := range c.Hosts {
		inv.all = append(inv.all, observation{host: h})
	}
	return inv
}

func (inv *inventory) late(h *Host) { inv.set(observation{host: h, late: true}) }
func (inv *inventory) lost(h *Host) { inv.set(observation{host: h}) }

func (inv *inventory) set(s observation) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.setLocked(s)
}

func (inv *inventory) setLocked(s observation) {
	inv.all[inv.index(s.host)], inv.tried[s.host] = s, true
	select {
	case inv.changed <- struct{}{}:
	default:
	}
}

func (inv *inventory) index(h *Host) int {
	return slices.IndexFunc(inv.all, func(s observation) bool { return s.host == h })
}

// seen judges a host, and tells announce before anybody else can act on that. It
// returns whether the host is settled: refused, or done already.
func (inv *inventory) seen(h *Host, f *facts, announce func(*refusal)) (settled bool) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	refused := checkForApply(inv.cluster, h, f)
	for _, other := range inv.all {
		if other.host != h && other.facts != nil && !other.refused && f.bootID != "" && other.facts.bootID == f.bootID {
			refused = refusef(duplicateHost, "list each machine once", "it is the same machine as %s", other.host.Label)
		}
	}
	announce(refused)
	inv.setLocked(observation{host: h, facts: f, refused: refused != nil})
	return refused != nil || f.outcome != ""
}

func (inv *inventory) facts(h *Host) *facts {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.all[inv.index(h)].facts
}

// await returns the first decision that is not to wait, and the observations that it rests on.
func (inv *inventory) await(ctx context.Context) (decision, observations) {
	for {
		inv.mu.Lock()
		all, complete := slices.Clone(inv.all), len(inv.tried) == len(inv.all)
		inv.mu.Unlock()
		if complete {
			if v := decideFounding(inv.cluster, all); !v.wait {
				return v, all
			}
		}
		select {
		case <-inv.changed:
		case <-ctx.Done():
			return decision{refusal: &refusal{event.Of(context.Cause(ctx))}}, all
		}
	}
}
