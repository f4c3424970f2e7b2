package provision

import (
	"context"
	"slices"
	"sync"
	"time"
)

// decide returns the decision, with any founder marked.
func (a *applyRun) decide(ctx context.Context) decision {
	v, all := a.inventory.await(ctx)
	switch {
	case v.refusal != nil || a.DryRun:
		return v
	case v.mark:
		return a.markFounder(ctx, v, all)
	}
	// One that seems to have been passed over may be where the others got the cluster from, since it was seen.
	passedOver := all.where(func(s observation) bool {
		return s.facts != nil && !s.refused && s.host != v.founder && s.facts.mayFound(a.identity)
	})
	if err := a.surveyAgain(ctx, passedOver, all); err != nil {
		return decision{refusal: err}
	}
	return decideFounding(a.identity, all)
}

// markFounder marks the founder first and looks at the other control planes afterwards. Of two
// runs at once that chose differently, at least one then sees the other's mark, and gives up.
func (a *applyRun) markFounder(ctx context.Context, v decision, all observations) decision {
	founder := a.session(v.founder)
	// What would keep the founder from starting must not leave a mark on it.
	_, err := a.runners.get(a.inventory.facts(v.founder))
	if err == nil {
		err = a.BeforeChange()
	}
	if err == nil {
		err = founder.run(ctx, a.script("mark-founder", variable{"cluster", a.name}))
	}
	if err != nil {
		return refuseAll(hostUnusable, "mend that, and apply again", "%s cannot be made the founder (%v)", v.founder.Label, err)
	}
	a.markedAt = time.Now()
	for i := range all {
		if all[i].host == v.founder {
			updated := *all[i].facts
			updated.marked = true
			all[i].facts = &updated
		}
	}

	others := all.where(func(s observation) bool { return s.host.isControlPlane() && s.host != v.founder })
	if err := a.surveyAgain(ctx, others, all); err != nil {
		return decision{refusal: err}
	}
	again := decideFounding(a.identity, all)
	if again.refusal == nil && again.founder != v.founder {
		return refuseAll(hostChanged, "apply again", "the cluster was founded by other means just now")
	}
	return again
}

// surveyAgain surveys some hosts that are waiting for the decision, and updates them in all.
func (a *applyRun) surveyAgain(ctx context.Context, some, all observations) *refusal {
	failures := make([]*refusal, len(some))
	var looks sync.WaitGroup
	for i, s := range some {
		looks.Go(func() {
			f, err := a.session(s.host).survey(ctx, a.Cluster)
			if err != nil {
				failures[i] = refusef(hostUnusable, "apply again", "a second look at %s failed (%v)", s.host.Label, err)
				return
			}
			if failures[i] = checkForApply(a.identity, s.host, f); failures[i] != nil {
				failures[i] = refusef(hostChanged, "apply again", "%s has changed just now: %s", s.host.Label, failures[i].Message)
			}
			s.facts = f
			a.inventory.set(s)
			all[slices.Index(a.Hosts, s.host)] = s
		})
	}
	looks.Wait()
	if i := slices.IndexFunc(failures, func(r *refusal) bool { return r != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}

func (a *applyRun) session(h *Host) *session { return a.sessions[slices.Index(a.Hosts, h)] }
