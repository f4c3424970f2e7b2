package provision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/joinery/joinery/internal/cli/display"
)

// ApplyOptions are the choices of one apply.
type ApplyOptions struct {
	Access
	DryRun bool
	// BeforeChange is called once, before anything is written to any host.
	BeforeChange func() error
}

// application is one run of [Cluster.Apply].
type application struct {
	*Cluster
	ApplyOptions
	runners runners
	links   []*link
	roll    *roll
	uploads *semaphore.Weighted

	// decided is closed once verdict is set.
	decided   chan struct{}
	verdict   verdict
	grantedAt time.Time
	// abandoned ends when the founder has failed, and it is no use to follow the others.
	abandoned context.Context
	abandon   context.CancelCauseFunc
}

// Apply brings every host into the cluster. It fails unless all are done; usable
// says whether a kubeconfig is of any use even so. Runners go on when ctx ends.
func (c *Cluster) Apply(ctx context.Context, o ApplyOptions) (usable bool, err error) {
	o.BeforeChange = sync.OnceValue(o.BeforeChange)
	a := &application{
		Cluster: c, ApplyOptions: o, runners: o.newRunners(ctx, c.spec.Runner),
		roll: newRoll(c), uploads: semaphore.NewWeighted(maxUploads), decided: make(chan struct{}),
	}
	a.abandoned, a.abandon = context.WithCancelCause(ctx)
	defer a.abandon(nil)
	for _, h := range c.Hosts {
		a.links = append(a.links, o.newLink(h))
	}

	looking, stopLooking := context.WithCancel(ctx)
	defer stopLooking()
	var hosts sync.WaitGroup
	for _, l := range a.links {
		hosts.Go(func() { a.tend(ctx, looking, l) })
	}
	if a.verdict = a.decide(ctx); a.verdict.obstacle != nil {
		stopLooking()
	}
	close(a.decided)
	hosts.Wait()
	for _, l := range a.links {
		l.close()
	}

	usable = slices.ContainsFunc(a.links, func(l *link) bool { return l.last.State == display.Done }) && a.verdict.obstacle == nil
	switch pending := notGood(a.links); {
	case ctx.Err() != nil && len(pending) > 0:
		return usable, fmt.Errorf("%w; runners that have started go on, and the next apply picks up from there", context.Cause(ctx))
	case a.verdict.obstacle != nil:
		return false, fmt.Errorf("no host was given a plan: %w", a.verdict.obstacle)
	case a.abandoned.Err() != nil && ctx.Err() == nil:
		return usable, context.Cause(a.abandoned)
	case len(pending) > 0 && o.DryRun:
		return usable, fmt.Errorf("%s would not be done", list(pending))
	case len(pending) > 0:
		return usable, fmt.Errorf("not done: %s", list(pending))
	}
	return usable, nil
}

// tend takes one host from the first connection to its end.
func (a *application) tend(ctx, looking context.Context, l *link) {
	l.onLate = func() { a.roll.late(l.host) }
	f, err := l.survey(looking, a.Cluster)
	l.onLate = nil
	if err != nil {
		l.fail(looking, err)
		a.roll.lost(l.host)
		return
	}
	if f.outcome != "" && a.isStale(f) {
		l.fail(ctx, refusef("run `joinery reset --force SPEC "+l.host.Label+"` first", "it is a node of an earlier cluster with the same secrets"))
		return
	}
	// From here until the verdict, the link is decide's to use.
	settled := a.roll.seen(l.host, f, func(r *refusal) {
		switch {
		case r != nil:
			l.fail(ctx, r)
		case f.outcome != "":
			l.report(display.Done, "", f.outcome, a.drift(f))
		default:
			l.say("decide", "waiting for a look at the other hosts")
		}
	})
	if settled {
		return
	}
	<-a.decided
	switch f = a.roll.facts(l.host); {
	case ctx.Err() != nil:
		l.fail(ctx, ctx.Err())
	case a.verdict.obstacle != nil:
		l.report(display.Skipped, "", "not started", "")
	default:
		a.bringIn(ctx, l, f)
	}
}

// isStale reports whether a host that answered late was done before this run had the cluster founded.
func (a *application) isStale(f *facts) bool {
	select {
	case <-a.decided:
		return f.holds(a.identity) && f.doneAt.Before(a.grantedAt)
	default:
		return false
	}
}

func (a *application) drift(f *facts) string {
	if f.plan.KubernetesVersion == a.spec.KubernetesVersion {
		return ""
	}
	return fmt.Sprintf("it joined as Kubernetes %s; apply does not upgrade it to %s", f.plan.KubernetesVersion, a.spec.KubernetesVersion)
}

// errFounder is why hosts that wait for a failed founder are no longer followed.
func errFounder(h *Host) error {
	return errors.New("the cluster's founder, " + h.Label + ", has failed; the other hosts' runners go on, so mend it and apply again")
}
