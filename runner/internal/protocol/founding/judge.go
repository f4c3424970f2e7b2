package founding

import "slices"

// Etcd is what a quorum of some etcd says. It is zero if none answers.
type Etcd struct {
	ClusterID string
	MemberIDs []string
	Voters    int
}

// Standing is what a published cluster means to a machine that has begun to found.
type Standing int

// The standings.
const (
	// Keep is the machine's own cluster, or one of which too little is known.
	Keep Standing = iota
	// Yield is a cluster that the machine must join, since it is no member of it.
	Yield
	// Split is another cluster, to which the machine cannot yield because others depend on its own.
	Split
)

// Judge compares a published cluster's etcd with this machine's. memberID is empty for a machine that is in no record.
func Judge(memberID string, own, published Etcd) Standing {
	switch {
	case published.ClusterID == "", published.ClusterID == own.ClusterID, slices.Contains(published.MemberIDs, memberID):
		return Keep
	case own.Voters > 1:
		return Split
	default:
		return Yield
	}
}
