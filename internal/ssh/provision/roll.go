package provision

import (
	"context"
	"slices"
	"sync"
)

// roll collects the sightings as hosts answer. It is safe for concurrent use.
type roll struct {
	cluster identity
	changed chan struct{}

	mu  sync.Mutex
	all sightings
	// tried has the hosts whose first attempt is over.
	tried map[*Host]bool
}

func newRoll(c *Cluster) *roll {
	r := &roll{cluster: c.identity, changed: make(chan struct{}, 1), tried: map[*Host]bool{}}
	for _, h := range c.Hosts {
		r.all = append(r.all, sighting{host: h})
	}
	return r
}

func (r *roll) late(h *Host) { r.set(sighting{host: h, late: true}) }
func (r *roll) lost(h *Host) { r.set(sighting{host: h}) }

func (r *roll) set(s sighting) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.setLocked(s)
}

func (r *roll) setLocked(s sighting) {
	r.all[r.index(s.host)], r.tried[s.host] = s, true
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *roll) index(h *Host) int {
	return slices.IndexFunc(r.all, func(s sighting) bool { return s.host == h })
}

// seen judges a host, and tells announce before anybody else can act on that. It
// returns whether the host is settled: refused, or done already.
func (r *roll) seen(h *Host, f *facts, announce func(*refusal)) (settled bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	refused := unfit(r.cluster, h, f)
	for _, other := range r.all {
		if other.host != h && other.facts != nil && !other.refused && f.bootID != "" && other.facts.bootID == f.bootID {
			refused = refusef("list each machine once", "it is the same machine as %s", other.host.Label)
		}
	}
	announce(refused)
	r.setLocked(sighting{host: h, facts: f, refused: refused != nil})
	return refused != nil || f.outcome != ""
}

func (r *roll) facts(h *Host) *facts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.all[r.index(h)].facts
}

// await returns the first verdict that is not to wait, and the sightings that it rests on.
func (r *roll) await(ctx context.Context) (verdict, sightings) {
	for {
		r.mu.Lock()
		all, complete := slices.Clone(r.all), len(r.tried) == len(r.all)
		r.mu.Unlock()
		if complete {
			if v := decideFounding(r.cluster, all); !v.wait {
				return v, all
			}
		}
		select {
		case <-r.changed:
		case <-ctx.Done():
			return verdict{obstacle: &refusal{cause: context.Cause(ctx).Error()}}, all
		}
	}
}
