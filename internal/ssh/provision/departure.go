package provision

import (
	"net"
	"slices"
)

// Departure is what a reset is about to do.
type Departure struct {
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

// decideDeparture is given the chosen hosts and every control plane. Quorum is not
// judged here: only etcd knows its members, and `leave` asks it under the lock.
func decideDeparture(c identity, r resetRequest, all sightings) (d Departure, _ *refusal) {
	wanted := all.where(func(s sighting) bool { return r.wants(s.host) })
	if unusable := wanted.where(func(s sighting) bool { return s.facts == nil || s.refused }); len(unusable) > 0 && !r.force {
		return d, refusef("mend that, or pass --force to go on with the other hosts", "%s cannot be reset", unusable)
	}
	leavers := wanted.where(func(s sighting) bool {
		return s.facts != nil && !s.refused && (s.facts.hasPlan() || s.facts.granted || s.facts.leaving)
	})
	// What a host is counts, not what the spec calls it. One that has lost its plan halfway is taken at the spec's word.
	isControlPlane := func(s sighting) bool {
		return s.facts.isControlPlane() || !s.facts.hasPlan() && s.host.isControlPlane()
	}
	controlPlanes := leavers.where(isControlPlane)

	endpoint, _, _ := net.SplitHostPort(r.endpoint)
	isEndpoint := func(s sighting) bool {
		return endpoint == s.host.machine.Address || endpoint == s.host.machine.PrivateAddress
	}
	// Those that the others need go last: the members after the half joined, and the endpoint after all.
	need := func(s sighting) int {
		return slices.Index([]bool{isEndpoint(s) && s.facts.holds(c), s.facts.outcome != "", s.facts.founded(), true}, true)
	}
	slices.Reverse(controlPlanes)
	slices.SortStableFunc(controlPlanes, func(a, b sighting) int { return need(b) - need(a) })
	d.Workers, d.ControlPlanes = leavers.where(func(s sighting) bool { return !isControlPlane(s) }).hosts(), controlPlanes.hosts()

	members := controlPlanes.where(func(s sighting) bool { return s.facts.holds(c) })
	mayRemain := all.where(func(s sighting) bool {
		return !r.wants(s.host) && (s.facts == nil || s.facts.holds(c) && s.facts.isControlPlane())
	})
	d.Destroys = len(members) > 0 && len(mayRemain) == 0
	switch endpoints := members.where(isEndpoint); {
	case len(r.chosen) == 0:
	case d.Destroys:
		return d, refusef("to take the whole cluster down, name no host", "without %s the cluster would have no control plane", members)
	case len(endpoints) > 0 && !r.force:
		return d, refusef("pass --force if the address moves to another machine", "%s has the cluster's endpoint, so no other node could reach the API without it", endpoints)
	}
	return d, nil
}

// Hosts names those that will leave, in their order.
func (d Departure) Hosts() string { return list(slices.Concat(d.Workers, d.ControlPlanes)) }
