// Package leave is the operation that takes a machine out of its cluster. It may be
// killed at any instruction: the next run goes on from the last stage in the journal.
package leave

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
)

const (
	// patience covers an election in etcd, or a mount that is still busy.
	patience = 15 * time.Second
	// bootPatience lets a machine that was rebooted halfway start its etcd again.
	bootPatience = time.Minute
	// attemptLimit lets an attempt hold the lock while an API server shuts down.
	attemptLimit = 3 * time.Minute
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
	// Resign ends its part in the control plane. It passes [journal.LeaveCommitted] before it stops anything.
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
	Pass(stages ...string) error
}

// Alone records that a machine has nothing to do in its cluster, so that [Run] only stops and cleans it.
func Alone(j Journal) error {
	return j.Pass(journal.LeaveCommitted, journal.LeaveResigned, journal.LeaveDeregistered)
}

// Run returns nil once the machine is out and clean. Unlike a join it has somebody watching, and so it gives up.
func Run(ctx context.Context, e *engine.Engine, m Machine, j Journal, o Options) error {
	passed := func(stage string) func() bool { return func() bool { return j.Passed(stage) } }
	pass := func(stages ...string) func(context.Context) error {
		return func(context.Context) error { return j.Pass(stages...) }
	}
	forced := unlessForced(e.Log, o)
	order := []engine.Step{
		check(m, j, e.Log, o),
		{Name: "drain", Run: m.Drain, Done: passed(journal.LeaveCommitted), Otherwise: forced},
		{Name: "resign", Run: engine.InTurn(m.Resign, pass(journal.LeaveCommitted, journal.LeaveResigned)), Done: passed(journal.LeaveResigned)},
		// A kubelet that runs would register again, and a pod that runs must not be deleted.
		{Name: "stop", Run: m.StopKubelet, Patience: patience},
		// A pod network's plugin may fail to take a pod down once its cluster has gone.
		{Name: "stop", Run: m.RemovePods, Patience: patience, Otherwise: forced},
		{Name: "deregister", Run: m.Deregister, Done: passed(journal.LeaveDeregistered), Otherwise: forced},
		{Name: "clean", Run: engine.InTurn(pass(journal.LeaveDeregistered), m.Clean), Patience: patience},
	}
	for i := range order {
		step := &order[i]
		step.Once, step.Limit, step.Poll, step.Patience = true, attemptLimit, time.Second/2, min(cmp.Or(step.Patience, o.Timeout), o.Timeout)
	}
	err := e.Run(ctx, order...)
	if err != nil && j.Passed(journal.LeaveCommitted) && !j.Passed(journal.LeaveResigned) {
		// The cluster may be short of this API server until the next run.
		if err := m.Reinstate(); err != nil {
			e.Log.WarnContext(ctx, "this machine's API server could not be started again: "+err.Error())
		}
	}
	return err
}

func unlessForced(log *slog.Logger, o Options) func(context.Context, error) error {
	return func(ctx context.Context, err error) error {
		if o.Force {
			log.WarnContext(ctx, err.Error()+"; going on, because of --force")
			return nil
		}
		return refusal(err, "--force goes on regardless")
	}
}
