// Package leave takes a machine out of its cluster. It may be killed at any
// instruction: the next run goes on from the last stage in the journal.
package leave

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/joinery/joinery/runner/internal/engine/console"
)

// The stages that the journal remembers. These names are part of its format.
const (
	// Committed is passed before anything is stopped. From then on there is no way back.
	Committed = "leave-committed"
	// Resigned is a machine that has no part in the control plane any more.
	Resigned = "leave-resigned"
	// deregistered has nothing left to do in the cluster.
	deregistered = "leave-deregistered"
)

const (
	// patience covers an election in etcd, or a mount that is still busy.
	patience = 15 * time.Second
	// bootPatience lets a machine that was rebooted halfway start its etcd again.
	bootPatience = time.Minute
)

// Options are the user's.
type Options struct {
	Force, DestroyCluster bool
	// Timeout bounds each step.
	Timeout time.Duration
}

// Machine is the machine that leaves. Each method makes one attempt, and may be called again.
type Machine interface {
	Observe(ctx context.Context) Facts
	Drain(ctx context.Context) error
	// Resign ends its part in the control plane. It passes [Committed] before it stops anything.
	Resign(ctx context.Context) error
	// Reinstate starts again what Resign has stopped.
	Reinstate() error
	StopKubelet(ctx context.Context) error
	RemovePods(ctx context.Context) error
	Deregister(ctx context.Context) error
	Clean(ctx context.Context) error
}

// Journal keeps the stages.
type Journal interface {
	Passed(stage string) bool
	Pass(stage string) error
}

type run struct {
	Options
	machine Machine
	journal Journal
	log     *slog.Logger
}

// Run returns nil once the machine is out and clean.
func Run(ctx context.Context, m Machine, j Journal, log *slog.Logger, o Options) error {
	r := run{o, m, j, log}
	if err := r.withdraw(ctx); err != nil {
		if j.Passed(Committed) && !j.Passed(Resigned) {
			// The cluster may be short of this API server until the next run.
			return errors.Join(err, m.Reinstate())
		}
		return err
	}
	// A kubelet that runs would register again, and a pod that runs must not be deleted.
	if err := r.step(ctx, "stop", patience, m.StopKubelet); err != nil {
		return err
	}
	// A pod network's plugin may fail to take a pod down once its cluster has gone.
	if err := r.optional(ctx, "stop", patience, m.RemovePods); err != nil {
		return err
	}
	if !j.Passed(deregistered) {
		if err := r.optional(ctx, "deregister", o.Timeout, m.Deregister); err != nil {
			return err
		}
		if err := j.Pass(deregistered); err != nil {
			return err
		}
	}
	return r.step(ctx, "clean", patience, m.Clean)
}

// withdraw does all that needs this machine to be running.
func (r run) withdraw(ctx context.Context) error {
	if r.journal.Passed(deregistered) {
		return nil
	}
	way, err := r.check(ctx)
	if err != nil {
		return err
	}
	if way == alone {
		return r.pass(Committed, Resigned, deregistered)
	}
	if !r.journal.Passed(Committed) {
		if err := r.optional(ctx, "drain", r.Timeout, r.machine.Drain); err != nil {
			return err
		}
	}
	if !r.journal.Passed(Resigned) {
		if err := r.step(ctx, "resign", r.Timeout, r.machine.Resign); err != nil {
			return err
		}
	}
	return r.pass(Committed, Resigned)
}

// check neither refuses nor forces its way over a fault that passes in a moment.
func (r run) check(ctx context.Context) (route, error) {
	ctx = console.WithStep(ctx, "check")
	wait := patience
	if r.journal.Passed(Committed) {
		wait = bootPatience
	}
	var facts Facts
	// No deadline: a look that is cut short would pass for a cluster that cannot be reached.
	_ = r.retry(ctx, min(wait, r.Timeout), func(ctx context.Context) error {
		facts = r.machine.Observe(ctx)
		if way, _ := decide(facts, Options{}); way == orderly || facts.settled() {
			return nil
		}
		return facts.obstacle()
	})
	if ctx.Err() != nil {
		return refuse, context.Cause(ctx)
	}
	way, err := decide(facts, r.Options)
	if way == alone && !facts.last() {
		r.log.WarnContext(ctx, "going on without the cluster, which keeps this machine's Node until you delete it: "+cause(facts.obstacle()))
	}
	return way, err
}

func (r run) pass(stages ...string) error {
	for _, stage := range stages {
		if err := r.journal.Pass(stage); err != nil {
			return err
		}
	}
	return nil
}
