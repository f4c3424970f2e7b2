package leave

import (
	"cmp"
	"errors"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// Facts is what decides whether a machine may leave.
type Facts struct {
	// Stake is etcd's in this machine, and Why explains one that is in the way.
	// With an external etcd, the last API server counts as the last voter.
	Stake membership.Stake
	Why   error
	// API says why no API server that outlasts this machine can be used, or is nil.
	API error
}

// ErrNoCredentials is [Facts.API] on a worker that was given none.
var ErrNoCredentials = engine.Stop("a worker's own credentials can neither drain nor delete its Node",
	"pass --kubeconfig with the output of `joinery kubeconfig`")

type route int

const (
	refuse route = iota
	// orderly goes through the cluster.
	orderly
	// alone only stops and cleans this machine.
	alone
)

// decide never lets a voter go while etcd can be seen to need it.
func decide(f Facts, o Options) (route, error) {
	votes := f.Stake == membership.Spare || f.Stake == membership.Unknown
	obstacle := f.obstacle()
	switch {
	case f.last() && o.DestroyCluster:
		return alone, nil
	case f.last(), f.Stake == membership.Needed:
		return refuse, obstacle
	case obstacle == nil:
		return orderly, nil
	case o.Force && (!votes || o.DestroyCluster):
		return alone, nil
	case votes:
		return refuse, engine.Stop(explain(obstacle),
			"etcd may need this machine's vote, so the only other way is to give the cluster up, with --force and --destroy-cluster")
	default:
		return refuse, engine.Stop(explain(obstacle), "or pass --force to clean this machine alone, and delete its Node yourself")
	}
}

func (f Facts) last() bool { return f.Stake == membership.Last }

func (f Facts) obstacle() error { return cmp.Or(f.Why, f.API) }

// settled reports whether looking again could change nothing.
func (f Facts) settled() bool {
	return f.last() || errors.As(f.API, new(*engine.Stopped))
}
