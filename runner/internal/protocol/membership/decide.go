package membership

import (
	"fmt"
	"slices"
	"time"

	"github.com/joinery/joinery/internal/node/event"
)

const (
	// learnerGrace lets a learner's machine finish a quick reboot. Little is lost if it is too short.
	learnerGrace = 15 * time.Second
	// voterGrace is how long Kubernetes itself waits for a heartbeat.
	voterGrace = 40 * time.Second
)

type action int

const (
	// refrain changes nothing, for the reason in decision.err.
	refrain action = iota
	// setAside stops this machine's etcd and moves its data out of the way.
	setAside
	// remove takes decision.member out of etcd.
	remove
	// add makes a learner for this machine, then goes on as start does.
	add
	// start runs decision.member on this machine and promotes it.
	start
	// admit finds this machine a healthy voter.
	admit
	// absent finds a machine that is leaving without a member.
	absent
)

type decision struct {
	action action
	member member
	// why is the reason for a removal.
	why string
	err error
}

// decide says what to do next. What concerns this machine's own member comes
// first, then what others left behind, then the gate.
func decide(f facts) decision {
	mine, others := f.split()
	if f.disk.Manifest || f.disk.Files {
		if f.disk.MemberID == "" {
			return decision{err: ErrForeignData}
		}
		// Only then. A kubeadm that was paused may have added a member that the journal
		// does not know, and the data may be that one's.
		if mine == nil {
			return decision{action: setAside}
		}
	}
	if mine != nil {
		if d, ok := decideOwn(f, *mine); ok {
			return d
		}
	}
	for _, m := range others {
		if m.Name == f.name && m.Answers {
			return decision{err: event.NameTaken.Stop(
				fmt.Sprintf("two machines share the name %s: the other runs etcd at %s", f.name, m.Host()),
				"give this machine a hostname of its own")}
		}
	}
	for _, m := range others {
		if why := leftover(f, m); why != "" && f.quorumWithout(m) {
			return decision{action: remove, member: m, why: why}
		}
	}
	if err := gate(others); err != nil {
		return decision{err: err}
	}
	if mine == nil {
		return decision{action: add}
	}
	return decision{action: start, member: *mine}
}

// decideOwn returns false if the member is fit to be started, once the gate is open.
func decideOwn(f facts, m member) (decision, bool) {
	var why string
	switch {
	case slices.Contains(f.condemned, m.ID):
		why = "its removal was already under way"
	case m.Learner && f.givingUp:
		why = "this attempt failed, and it would be in the way of others"
	case m.Learner && !m.Started() && m.ID != f.disk.MemberID && (f.disk.Manifest || f.disk.Files):
		why = "what is on this disk may belong to an earlier member"
	case m.Started() && !f.disk.Data && (m.Answers || m.Name != f.name && m.silent < voterGrace):
		// From here that address leads to this machine, so only its API server can show a twin.
		return decision{err: event.Wait("AddressInUse", "etcd member "+m.String()+", which had this machine's address, to be found dead",
			"if it is alive, two machines have the same address; give this one another")}, true
	case m.Started() && !f.disk.Data:
		why = "this machine replaces it and does not have its data"
	case m.Learner && m.Started() && !m.Answers && m.silent >= learnerGrace:
		why = "it does not start again"
	case m.Learner && m.Started() && !m.Answers, !m.Learner && f.disk.Manifest && !m.Healthy:
		return decision{err: errOwnUnhealthy}, true
	case !m.Learner && m.Healthy:
		return decision{action: admit, member: m}, true
	case !m.Learner:
		// It already counts towards quorum, so starting it can only help.
		return decision{action: start, member: m}, true
	default:
		return decision{}, false
	}
	if !f.quorumWithout(m) {
		return decision{err: event.Wait("QuorumAtRisk", "enough healthy etcd voters to remove "+m.String(), "bring the other control planes back")}, true
	}
	return decision{action: remove, member: m, why: why}, true
}

// leftover returns why another machine's member should go, or nothing. It is only
// asked while no other machine holds the lock.
func leftover(f facts, m member) string {
	switch {
	case m.Answers:
		return ""
	case m.Learner && m.silent >= learnerGrace:
		return "it is a silent learner whose machine no longer holds the lock"
	case m.Learner, m.PeerPort, m.silent < voterGrace:
		return ""
	case m.Name == f.name:
		return "it is dead, and this machine has taken over its name"
	case !m.hasNode:
		return "it is dead and has no Node"
	case f.removeDeadAfter > 0 && m.silent >= f.removeDeadAfter:
		return "it has been dead for longer than controlPlane.removeDeadAfter"
	default:
		return ""
	}
}

// gate returns nil if etcd can safely take one more voter.
func gate(others []member) error {
	for _, m := range others {
		switch {
		case m.Learner:
			return event.Wait("LearnerPresent", "etcd's learner, "+m.String()+", to be promoted or removed",
				"etcd allows one at a time; a silent one is removed, and for one that is stuck, `systemctl restart joinery` on its machine or switch that off")
		case !m.Answers && m.hasNode:
			return event.Wait("VoterDown", "etcd voter "+m.String()+" to answer", fmt.Sprintf(
				"check that port 2379 is open to it; if that machine is gone for good, `kubectl delete node %s` lets this one go on", m.Name))
		case !m.Answers:
			return event.Wait("VoterDown", "etcd voter "+m.String()+" to answer",
				"check that port 2379 is open to it; it has no Node, so it is removed if it stays silent")
		case !m.Healthy:
			return event.Wait("VoterUnhealthy", "etcd voter "+m.String()+" to become healthy", "see its log, and check it for a full disk or an alarm")
		case !m.PeerPort:
			return event.Wait("PeerPortClosed", "the peer port of etcd voter "+m.String(), "open TCP port 2380 between all control planes")
		}
	}
	return nil
}
