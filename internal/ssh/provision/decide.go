package provision

import (
	"context"
	"slices"
	"sync"
	"time"
)

// decide returns the verdict, with any grant in place.
func (a *application) decide(ctx context.Context) verdict {
	v, all := a.roll.await(ctx)
	switch {
	case v.obstacle != nil || a.DryRun:
		return v
	case v.grant:
		return a.grant(ctx, v, all)
	}
	// One that seems to have been passed over may be where the others got the cluster from, since it was seen.
	passedOver := all.where(func(s sighting) bool {
		return s.facts != nil && !s.refused && s.host != v.founder && s.facts.mayFound(a.identity)
	})
	if err := a.lookAgain(ctx, passedOver, all); err != nil {
		return verdict{obstacle: err}
	}
	return decideFounding(a.identity, all)
}

// grant marks the founder first and looks at the other control planes afterwards. Of two
// runs at once that chose differently, at least one then sees the other's mark, and gives up.
func (a *application) grant(ctx context.Context, v verdict, all sightings) verdict {
	founder := a.link(v.founder)
	// What would keep the founder from starting must not leave a mark on it.
	_, err := a.runners.get(a.roll.facts(v.founder))
	if err == nil {
		err = a.BeforeChange()
	}
	if err == nil {
		err = founder.run(ctx, a.script("grant", variable{"cluster", a.name}))
	}
	if err != nil {
		return obstaclef("mend that, and apply again", "%s cannot be made the founder (%v)", v.founder.Label, err)
	}
	a.grantedAt = time.Now()
	for i := range all {
		if all[i].host == v.founder {
			marked := *all[i].facts
			marked.granted = true
			all[i].facts = &marked
		}
	}

	others := all.where(func(s sighting) bool { return s.host.isControlPlane() && s.host != v.founder })
	if err := a.lookAgain(ctx, others, all); err != nil {
		return verdict{obstacle: err}
	}
	again := decideFounding(a.identity, all)
	if again.obstacle == nil && again.founder != v.founder {
		return obstaclef("apply again", "the cluster was founded by other means just now")
	}
	return again
}

// lookAgain surveys some hosts that are waiting for the verdict, and updates them in all.
func (a *application) lookAgain(ctx context.Context, some, all sightings) *refusal {
	failures := make([]*refusal, len(some))
	var looks sync.WaitGroup
	for i, s := range some {
		looks.Go(func() {
			f, err := a.link(s.host).survey(ctx, a.Cluster)
			if err != nil {
				failures[i] = refusef("apply again", "a second look at %s failed (%v)", s.host.Label, err)
				return
			}
			if failures[i] = unfit(a.identity, s.host, f); failures[i] != nil {
				failures[i] = refusef("apply again", "%s has changed just now: %s", s.host.Label, failures[i].cause)
			}
			s.facts = f
			a.roll.set(s)
			all[slices.Index(a.Hosts, s.host)] = s
		})
	}
	looks.Wait()
	if i := slices.IndexFunc(failures, func(r *refusal) bool { return r != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}

func (a *application) link(h *Host) *link { return a.links[slices.Index(a.Hosts, h)] }
