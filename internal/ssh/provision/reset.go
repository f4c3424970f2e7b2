package provision

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/node/event"
)

// ResetOptions are the choices of one reset.
type ResetOptions struct {
	Access
	// Chosen is empty for all the hosts.
	Chosen []*Host
	Force  bool
	// StepLimit, unless it is 0, is the limit for each step of leaving.
	StepLimit time.Duration
	DryRun    bool
	// Confirm is asked before any host is changed. Its error ends the reset.
	Confirm func(context.Context, ResetPlan) error
}

// resetRun is one run of [Cluster.Reset].
type resetRun struct {
	*Cluster
	ResetOptions
	runners runners
	// sessions has the hosts that were asked for.
	sessions []*session
	facts    map[*Host]*facts
}

// Reset takes hosts out of the cluster, and fails unless all of them are out.
func (c *Cluster) Reset(ctx context.Context, o ResetOptions) (err error) {
	defer makePrintable(&err)
	r := &resetRun{Cluster: c, ResetOptions: o, runners: o.newRunners(ctx, c.spec.Runner), facts: map[*Host]*facts{}}
	defer r.closeSessions()
	request := resetRequest{chosen: o.Chosen, force: o.Force, endpoint: c.spec.Endpoint}
	d, refused := planReset(c.identity, request, r.surveyAll(ctx, request))
	err = context.Cause(ctx)
	if err == nil && refused != nil {
		err = refused
	}
	if err == nil && !o.DryRun && len(d.Workers)+len(d.ControlPlanes) > 0 {
		err = o.Confirm(ctx, d)
	}
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}

	r.removeAll(ctx, d)
	switch pending := unsuccessful(r.sessions); {
	case len(pending) == 0:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%w; a host that has begun to leave goes on, and the next reset picks up from there", context.Cause(ctx))
	default:
		return fmt.Errorf("not reset: %s", list(pending))
	}
}

// surveyAll looks at the hosts that were asked for, and takes one quiet look at the other control planes.
func (r *resetRun) surveyAll(ctx context.Context, request resetRequest) (all observations) {
	var sessions []*session
	for _, h := range r.Hosts {
		switch {
		case request.wants(h):
			r.sessions = append(r.sessions, r.newSession(h))
			sessions = append(sessions, r.sessions[len(r.sessions)-1])
		case h.isControlPlane() && slices.ContainsFunc(request.chosen, (*Host).isControlPlane):
			sessions = append(sessions, Access{Dialer: r.Dialer, Report: func(display.Event) {}}.newSession(h))
			defer sessions[len(sessions)-1].close()
		case h.isControlPlane():
			all = append(all, observation{host: h})
		}
	}
	seen := make(observations, len(sessions))
	var looks sync.WaitGroup
	for i, ses := range sessions {
		looks.Go(func() { seen[i] = r.surveyOne(ctx, ses) })
	}
	looks.Wait()
	for _, s := range seen {
		r.facts[s.host] = s.facts
	}
	return append(seen, all...)
}

func (r *resetRun) surveyOne(ctx context.Context, ses *session) observation {
	f, err := ses.survey(ctx, r.Cluster)
	if err != nil {
		ses.fail(ctx, err)
		return observation{host: ses.host}
	}
	refused := checkOwner(r.identity, f)
	// Its runner would refuse too, but only after the drain.
	if refused == nil && f.journalDamaged {
		refused = refusef(event.JournalUnusable, "restore that file, or if the worker is not done run `joinery apply` first", "the runner's journal on it is damaged")
	}
	switch {
	case refused != nil:
		ses.fail(ctx, refused)
	case !f.needsReset():
		ses.report(event.Done, "", "it is in no cluster", "")
	default:
		ses.progress("queue", "waiting for its turn")
	}
	return observation{host: ses.host, facts: f, refused: refused != nil}
}

// removeAll takes no control plane away while a host that needs it has yet to leave.
func (r *resetRun) removeAll(ctx context.Context, d ResetPlan) {
	var workers sync.WaitGroup
	var gone []*session
	for _, h := range d.Workers {
		gone = append(gone, r.session(h))
		workers.Go(func() { r.remove(ctx, r.session(h), false) })
	}
	workers.Wait()
	for i, h := range d.ControlPlanes {
		if ctx.Err() != nil || len(unsuccessful(gone)) > 0 {
			return
		}
		gone = append(gone, r.session(h))
		// With --force too, it lets any of them leave a cluster that has lost its quorum.
		r.remove(ctx, r.session(h), d.Destroys && (r.Force || i == len(d.ControlPlanes)-1))
	}
}

func (r *resetRun) session(h *Host) *session {
	return r.sessions[slices.IndexFunc(r.sessions, func(ses *session) bool { return ses.host == h })]
}

func (r *resetRun) closeSessions() {
	for _, ses := range r.sessions {
		if ses.last.State == event.Running {
			ses.report(display.Skipped, "", "left as it was", "")
		}
		ses.close()
	}
}
