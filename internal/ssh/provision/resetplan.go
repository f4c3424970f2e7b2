package provision

import (
	"net"
	"slices"

	"github.com/joinery/joinery/internal/node/event"
)

// ResetPlan is what a reset is about to do.
type ResetPlan struct {
	// Workers leave together, and then ControlPlanes one at a time.
	Workers, ControlPlanes []*Host
	// Destroys is set if no control plane will remain.
	Destroys bool
}

// resetRequest is what the user asked for.
type resetRequest struct {
	// chosen is empty for the whole cluster.
	chosen   []*Host
	force    bool
	endpoint string
}

func (r resetRequest) wants(h *Host) bool { return len(r.chosen) == 0 || slices.Contains(r.chosen, h) }

// planReset is given the chosen hosts and every control plane. Quorum is not
// judged here: only etcd knows its members, and `leave` asks it under the lock.
func planReset(c identity, r resetRequest, all observations) (d ResetPlan, _ *refusal) {
	wanted := all.where(func(s observation) bool { return r.wants(s.host) })
	if unusable := wanted.where(func(s observation) bool { return s.facts == nil || s.refused }); len(unusable) > 0 && !r.force {
		return d, refusef(hostUnusable, "mend that, or pass --force to go on with the other hosts", "%s cannot be reset", unusable)
	}
	leavers := wanted.where(func(s observation) bool {
		return s.facts != nil && !s.refused && s.facts.needsReset()
	})
	// A clone has no part in the cluster, so it goes with the workers.
	isControlPlane := func(s observation) bool { return s.facts.runsControlPlane(s.host) && !s.facts.cloned }
	controlPlanes := leavers.where(isControlPlane)

	endpoint, _, _ := net.SplitHostPort(r.endpoint)
	isEndpoint := func(s observation) bool {
		return endpoint == s.host.machine.Address || endpoint == s.host.machine.PrivateAddress
	}
	// Those that the others need go last: the members after the half joined, and the endpoint after all.
	need := func(s observation) int {
		return slices.Index([]bool{isEndpoint(s) && s.facts.holds(c), s.facts.outcome != "", s.facts.founded(), true}, true)
	}
	slices.Reverse(controlPlanes)
	slices.SortStableFunc(controlPlanes, func(a, b observation) int { return need(b) - need(a) })
	d.Workers, d.ControlPlanes = leavers.where(func(s observation) bool { return !isControlPlane(s) }).hosts(), controlPlanes.hosts()

	members := controlPlanes.where(func(s observation) bool { return s.facts.holds(c) })
	mayRemain := all.where(func(s observation) bool {
		return !r.wants(s.host) && (s.facts == nil || s.facts.holds(c) && s.facts.isControlPlane())
	})
	d.Destroys = len(members) > 0 && len(mayRemain) == 0
	switch endpoints := members.where(isEndpoint); {
	case len(r.chosen) == 0:
	case d.Destroys:
		return d, refusef(event.LastControlPlane, "to take the whole cluster down, name no host", "without %s the cluster would have no control plane", members)
	case len(endpoints) > 0 && !r.force:
		return d, refusef(holdsEndpoint, "pass --force if the address moves to another machine", "%s has the cluster's endpoint, so no other node could reach the API without it", endpoints)
	}
	return d, nil
}

// Hosts names those that will leave, in their order.
func (d ResetPlan) Hosts() string { return list(slices.Concat(d.Workers, d.ControlPlanes)) }
