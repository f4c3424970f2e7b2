package provision

import (
	"slices"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/plan"
)

// observation is what is known of a host so far.
type observation struct {
	host *Host
	// facts is nil for a host that has not been seen.
	facts *facts
	// late is a host that did not answer, and is still being tried.
	late bool
	// refused is set for a host that was seen, and cannot be used.
	refused bool
}

// decision settles who founds the cluster. Its zero value is that the cluster exists, and hosts join it.
type decision struct {
	// wait is for a late control plane.
	wait bool
	// refusal means that no host may be changed.
	refusal *refusal
	// founder is the host that the others depend on, if founding is not over.
	founder *Host
	// mark is set if this run is to mark the founder as one that may found.
	mark bool
}

type observations []observation

func (all observations) where(keep func(observation) bool) observations {
	return slices.DeleteFunc(slices.Clone(all), func(s observation) bool { return !keep(s) })
}

func (all observations) hosts() (hosts []*Host) {
	for _, s := range all {
		hosts = append(hosts, s.host)
	}
	return hosts
}

func (all observations) String() string { return list(all.hosts()) }

// decideFounding is given every host, once each has been tried. A second founding
// with the same secrets would put two clusters behind one endpoint, so any doubt is a no.
// An unseen worker is no doubt: it has no etcd, and cannot be all that is left of a live cluster.
func decideFounding(c identity, all observations) decision {
	var (
		seen          = all.where(func(s observation) bool { return s.facts != nil })
		holders       = seen.where(func(s observation) bool { return s.facts.holds(c) })
		chosen        = seen.where(func(s observation) bool { return s.facts.mayFound(c) })
		controlPlanes = all.where(func(s observation) bool { return s.host.isControlPlane() })
	)
	if split := splitBrain(holders); len(split) > 0 {
		return refuseAll(event.OtherCluster, "keep one: take the other's hosts out of the spec, and run `joinery-runner leave` on them",
			"%s hold different clusters, founded with the same secrets", split)
	}
	if len(controlPlanes) == 0 || slices.ContainsFunc(holders, func(s observation) bool { return s.facts.isControlPlane() }) {
		for _, s := range holders {
			if s.facts.founded() && s.facts.outcome == "" && len(holders) == 1 {
				return decision{founder: s.host}
			}
		}
		return decision{}
	}

	if len(chosen) > 1 {
		return refuseAll(twoFounders, "run `joinery reset SPEC HOST` on all of them but one", "%s have each been chosen to found the cluster", chosen)
	}
	// One that is at work with an earlier run's mark will found whatever this run does.
	if len(chosen) == 1 {
		if s := chosen[0]; !s.refused && s.facts.active && s.facts.marked && s.facts.plan.Role == plan.FirstControlPlane {
			return decision{founder: s.host}
		}
	}
	var (
		unseen   = controlPlanes.where(func(s observation) bool { return s.facts == nil })
		refused  = slices.Concat(chosen.where(func(s observation) bool { return !s.host.isControlPlane() }), controlPlanes.where(func(s observation) bool { return s.refused }))
		sameName = seen.where(func(s observation) bool { return s.facts.foreign(c) && s.facts.plan.Cluster == c.name })
	)
	switch {
	case len(sameName) > 0:
		return refuseAll(otherSecrets, "name that cluster's secrets file with --secrets", "a cluster named %s exists on %s, with other secrets", c.name, sameName)
	case len(refused) > 0:
		return refuseAll(hostUnusable, "mend that, or change the spec", "the cluster is not founded while %s cannot be used", refused)
	case slices.ContainsFunc(unseen, func(s observation) bool { return s.late }):
		return decision{wait: true}
	case len(unseen) > 0:
		return refuseAll(hostUnusable, "mend that, or take a machine that is gone for good out of the spec",
			"there is no telling whether the cluster exists without a look at %s", unseen)
	case len(holders) > 0:
		return refuseAll(controlPlaneMissing, "list its control planes in the spec; if it is gone, run `joinery reset --force SPEC` first",
			"no control plane in the spec holds the cluster, yet it has been seen by %s", holders)
	}
	return decision{founder: append(chosen, controlPlanes...)[0].host, mark: true}
}

func refuseAll[R event.Reason | event.Fatal](reason R, advice, format string, args ...any) decision {
	return decision{refusal: refusef(reason, advice, format, args...)}
}

// splitBrain returns two hosts that cannot be of one founding, or none.
func splitBrain(holders observations) observations {
	for i, a := range holders {
		for _, b := range holders[:i] {
			one, other := a.facts.journal.ClusterUID, b.facts.journal.ClusterUID
			if a.facts.bootID != b.facts.bootID && a.facts.founded() && b.facts.founded() || one != "" && other != "" && one != other {
				return observations{b, a}
			}
		}
	}
	return nil
}

// planFor returns the plan that a host which is not done must have. One that has
// decided keeps the founder's: its runner refuses any other halfway through founding.
func planFor(c identity, h *Host, f *facts, v decision) *plan.Plan {
	if h.isControlPlane() && (h == v.founder || f.founded() || f.plan.Role == plan.FirstControlPlane && f.holds(c)) {
		return h.founderPlan
	}
	return h.plan
}
