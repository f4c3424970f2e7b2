package provision

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/cli/display"
)

// ResetOptions are the choices of one reset.
type ResetOptions struct {
	Access
	// Chosen is empty for all the hosts.
	Chosen []*Host
	Force  bool
	// StepLimit, unless it is 0, is the runner's limit for each step of leaving.
	StepLimit time.Duration
	DryRun    bool
	// Confirm is asked before any host is changed. Its error ends the reset.
	Confirm func(context.Context, Departure) error
}

// removal is one run of [Cluster.Reset].
type removal struct {
	*Cluster
	ResetOptions
	runners runners
	// links has the hosts that were asked for.
	links []*link
	facts map[*Host]*facts
}

// Reset takes hosts out of the cluster, and fails unless all of them are out.
func (c *Cluster) Reset(ctx context.Context, o ResetOptions) error {
	r := &removal{Cluster: c, ResetOptions: o, runners: o.newRunners(ctx, c.spec.Runner), facts: map[*Host]*facts{}}
	defer r.closeLinks()
	request := resetRequest{chosen: o.Chosen, force: o.Force, endpoint: c.spec.Endpoint}
	d, refused := decideDeparture(c.identity, request, r.surveyAll(ctx, request))
	err := context.Cause(ctx)
	if err == nil && refused != nil {
		err = refused
	}
	if err == nil && !o.DryRun && len(d.Workers)+len(d.ControlPlanes) > 0 {
		err = o.Confirm(ctx, d)
	}
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}

	r.depart(ctx, d)
	switch pending := notGood(r.links); {
	case len(pending) == 0:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%w; a host that has begun to leave goes on, and the next reset picks up from there", context.Cause(ctx))
	default:
		return fmt.Errorf("not reset: %s", list(pending))
	}
}

// surveyAll looks at the hosts that were asked for, and takes one quiet look at the other control planes.
func (r *removal) surveyAll(ctx context.Context, request resetRequest) (all sightings) {
	var links []*link
	for _, h := range r.Hosts {
		switch {
		case request.wants(h):
			r.links = append(r.links, r.newLink(h))
			links = append(links, r.links[len(r.links)-1])
		case h.isControlPlane() && slices.ContainsFunc(request.chosen, (*Host).isControlPlane):
			links = append(links, Access{Dialer: r.Dialer, Report: func(display.Event) {}}.newLink(h))
			defer links[len(links)-1].close()
		case h.isControlPlane():
			all = append(all, sighting{host: h})
		}
	}
	seen := make(sightings, len(links))
	var looks sync.WaitGroup
	for i, l := range links {
		looks.Go(func() { seen[i] = r.look(ctx, l) })
	}
	looks.Wait()
	for _, s := range seen {
		r.facts[s.host] = s.facts
	}
	return append(seen, all...)
}

func (r *removal) look(ctx context.Context, l *link) sighting {
	f, err := l.survey(ctx, r.Cluster)
	if err != nil {
		l.fail(ctx, err)
		return sighting{host: l.host}
	}
	refused := notOurs(r.identity, f)
	switch {
	case refused != nil:
		l.fail(ctx, refused)
	case !f.hasPlan() && !f.granted && !f.leaving:
		l.report(display.Done, "", "it is in no cluster", "")
	default:
		l.say("queue", "waiting for its turn")
	}
	return sighting{host: l.host, facts: f, refused: refused != nil}
}

// depart takes no control plane away while a host that needs it has yet to leave.
func (r *removal) depart(ctx context.Context, d Departure) {
	var workers sync.WaitGroup
	var gone []*link
	for _, h := range d.Workers {
		gone = append(gone, r.link(h))
		workers.Go(func() { r.leave(ctx, r.link(h), false) })
	}
	workers.Wait()
	for i, h := range d.ControlPlanes {
		if ctx.Err() != nil || len(notGood(gone)) > 0 {
			return
		}
		gone = append(gone, r.link(h))
		// With --force too, it lets any of them leave a cluster that has lost its quorum.
		r.leave(ctx, r.link(h), d.Destroys && (r.Force || i == len(d.ControlPlanes)-1))
	}
}

func (r *removal) link(h *Host) *link {
	return r.links[slices.IndexFunc(r.links, func(l *link) bool { return l.host == h })]
}

func (r *removal) closeLinks() {
	for _, l := range r.links {
		if l.last.State == display.Running {
			l.report(display.Skipped, "", "left as it was", "")
		}
		l.close()
	}
}
