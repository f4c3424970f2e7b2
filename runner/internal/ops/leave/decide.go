package leave

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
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
var ErrNoCredentials = event.NoCredentials.Stop("a worker's own credentials can neither drain nor delete its Node",
	"use `joinery reset`, or do both with kubectl and pass --drained, or pass --kubeconfig")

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
		return refuse, refusal(obstacle,
			"etcd may need this machine's vote, so the only other way is to give the cluster up, with --force and --destroy-cluster")
	default:
		return refuse, refusal(obstacle, "or pass --force to clean this machine alone, and delete its Node yourself")
	}
}

func (f Facts) last() bool { return f.Stake == membership.Last }

func (f Facts) obstacle() error { return cmp.Or(f.Why, f.API) }

// refusal is an obstacle with one more way round it.
func refusal(obstacle error, advice string) error {
	refused := *engine.Explain(obstacle)
	refused.State, refused.Advice = event.Stopped, strings.TrimPrefix(refused.Advice+"; "+advice, "; ")
	return &refused
}

// check neither refuses nor forces its way over a fault that passes in a moment.
func check(m Machine, j Journal, log *slog.Logger, o Options) engine.Step {
	step := engine.Step{Name: "check", Patience: patience, Done: func() bool { return j.Passed(journal.LeaveDeregistered) }}
	if j.Passed(journal.LeaveCommitted) {
		step.Patience = bootPatience
	}
	facts := Facts{Stake: membership.Needed, Why: event.Fail("AttemptTimedOut", "no look at the cluster came to an end", "")}
	step.Run = func(ctx context.Context) error {
		seen := m.Observe(ctx)
		if ctx.Err() != nil {
			return ctx.Err() // a look that is cut short would pass for a cluster that cannot be reached
		}
		facts = seen
		return facts.obstacle()
	}
	step.Otherwise = func(ctx context.Context, _ error) error {
		if way, err := decide(facts, o); way != alone {
			return err
		}
		if !facts.last() {
			log.WarnContext(ctx, "going on without the cluster, which keeps this machine's Node until you delete it: "+event.Of(facts.obstacle()).Message)
		}
		return Alone(j)
	}
	return step
}
