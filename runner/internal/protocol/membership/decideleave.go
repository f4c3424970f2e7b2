package membership

import (
	"slices"

	"github.com/joinery/joinery/internal/node/event"
)

// ErrLastVoter is the refusal to remove the member that is all there is of etcd.
var ErrLastVoter = event.LastControlPlane.Stop("this is the last control plane, and the cluster would end with it",
	"add another first, or pass --destroy-cluster")

// decideLeave says what a machine that is leaving does next.
func decideLeave(f facts) decision {
	mine, others := f.split()
	// A predecessor at this address, or a twin, is the next joiner's to judge.
	if mine == nil || mine.Started() && mine.Name != f.name && mine.ID != f.disk.MemberID && !f.disk.Data {
		return decision{action: absent}
	}
	voters := slices.DeleteFunc(others, func(m member) bool { return m.Learner })
	if len(voters) == 0 && !mine.Learner {
		return decision{err: ErrLastVoter}
	}
	// The removal of a condemned member may land at any time, so quorum must hold either way.
	rest := f
	rest.members = slices.DeleteFunc(slices.Clone(f.members), f.isCondemned)
	if f.quorumWithout(*mine) && (mine.Learner || rest.quorumWithout(*mine)) {
		return decision{action: remove, member: *mine, why: "this machine is leaving"}
	}
	for _, m := range voters {
		if why := leftover(f, m); why != "" && f.quorumWithout(m) {
			return decision{action: remove, member: m, why: why}
		}
	}
	return decision{err: f.obstacle(voters)}
}

func (f facts) isCondemned(m member) bool { return slices.Contains(f.condemned, m.ID) }

// errAbandoned marks a wait that ends by itself, in the removal of a dead voter.
var errAbandoned = event.Wait("VoterDown", "a dead etcd voter that has no Node to stay silent for 40s, so that it can be removed first", "")

// obstacle says why the other voters cannot do without this machine's.
func (f facts) obstacle(voters []member) error {
	const cause = "etcd would lose quorum without this machine: "
	var err error
	for _, m := range voters {
		switch {
		case !m.Answers && !m.PeerPort && !m.hasNode && f.quorumWithout(m):
			err = errAbandoned
		case !m.Answers:
			return event.Fail("QuorumAtRisk", cause+"voter "+m.String()+" does not answer",
				"bring it back; if it is gone for good, `kubectl delete node "+m.Name+"` and leave again")
		case !m.Healthy:
			return event.Fail("QuorumAtRisk", cause+"voter "+m.String()+" is not healthy", "see its log, and check it for a full disk or an alarm")
		case f.isCondemned(m):
			return event.Fail("QuorumAtRisk", cause+"voter "+m.String()+" is on its way out", "let `joinery-runner leave` finish there first")
		}
	}
	if err == nil {
		err = event.Fail("QuorumAtRisk", cause+"it has no other voter", "")
	}
	return err
}

// successor returns a voter that can take over etcd's leadership from m.
func (f facts) successor(m member) (member, bool) {
	i := slices.IndexFunc(f.members, func(other member) bool { return other.ID != m.ID && other.Healthy && !f.isCondemned(other) })
	if i < 0 {
		return member{}, false
	}
	return f.members[i], true
}
