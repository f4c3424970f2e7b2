// Package membership makes this machine a voting member of etcd without ever
// putting quorum at risk, and clears away what earlier attempts left behind. It
// takes the member out again with the same care.
package membership

import (
	"cmp"
	"slices"
	"time"

	"github.com/joinery/joinery/internal/remote/etcd"
)

// Disk is what this machine holds of an etcd member.
type Disk struct {
	// MemberID is the member that the rest belongs to, from the journal.
	MemberID string
	// Manifest is true if the kubelet has been told to run etcd.
	Manifest bool
	// Files is true if etcd has written anything.
	Files bool
	// Data is true if that includes a log, without which a member cannot come back.
	Data bool
}

// Presence is what Kubernetes knows of the machine behind a member. No part of it may be
// something that a worker can write, which rules out the heartbeats of Nodes: the
// worker token is good for a kubelet's certificate in any name.
type Presence struct {
	// Node is true if the Node of its name has the control-plane label, which no kubelet can set or remove.
	Node bool
	// Serving is true if an API server at its address keeps telling the cluster so.
	Serving bool
	// Heartbeat changes for as long as a control plane's runner is at work under its name.
	Heartbeat string
}

// member is an etcd member as seen from here.
type member struct {
	etcd.Member
	etcd.Health
	// silent is how long it has given no sign of life: no answer and, for a voter, no [Presence].
	silent time.Duration
	// hasNode is known only for a voter that does not answer.
	hasNode bool
}

func (m member) String() string { return cmp.Or(m.Name, "the unstarted member") + " at " + m.Host() }

// facts is all that a decision rests on.
type facts struct {
	name    string
	peerURL string
	disk    Disk
	members []member
	// condemned is from the lock.
	condemned []string
	// givingUp is true after this machine's own attempt has failed.
	givingUp bool
	// removeDeadAfter is the user's leave to remove any dead voter, or zero.
	removeDeadAfter time.Duration
}

// split returns this machine's member, if there is one, and the rest.
func (f facts) split() (mine *member, others []member) {
	for _, m := range f.members {
		if slices.Contains(m.PeerURLs, f.peerURL) || m.ID == f.disk.MemberID {
			mine = &m
		} else {
			others = append(others, m)
		}
	}
	return mine, others
}

// quorumWithout reports whether the voters that would remain are a healthy majority.
func (f facts) quorumWithout(leaving member) bool {
	var voters, healthy int
	for _, m := range f.members {
		if m.Learner || m.ID == leaving.ID {
			continue
		}
		voters++
		if m.Healthy {
			healthy++
		}
	}
	return healthy > voters/2
}

func (f facts) ids() []string {
	ids := make([]string, len(f.members))
	for i, m := range f.members {
		ids[i] = m.ID
	}
	return ids
}
