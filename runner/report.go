package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/internal/ops"
)

// lingerLimit is for a machine that stops while its cluster is still being founded.
const lingerLimit = 2 * time.Minute

// report is the one way by which an event leaves the runner.
func (r *run) report(ctx context.Context, news event.Event) {
	r.latest = r.redacted(news)
	if err := r.writeStatus(r.latest); err != nil {
		r.host.Log.Warn("the status cannot be saved: " + err.Error())
	}
	for _, listener := range r.listeners {
		listener(ctx, r.latest)
	}
}

func (c cli) redacted(news event.Event) event.Event {
	news.Message, news.Advice = c.host.Redactor.Redact(news.Message), c.host.Redactor.Redact(news.Advice)
	return news
}

// publish has the cluster hear of every event from here on, ahead of any hook.
func (r *run) publish(ctx context.Context, env ops.Env, cluster *ops.Cluster) *ops.Progress {
	progress := cluster.PublishProgress(ctx, r.latest)
	r.listeners = slices.Insert(r.listeners, 0, func(_ context.Context, news event.Event) { progress.Report(news) })
	r.signOff = func(ctx context.Context) (linger func()) {
		// Before the claim goes, or a Node with neither would be taken for one that is done.
		progress.Flush(ctx, ops.FlushLimit)
		if !env.Founds() && env.Journal.State().ClusterUID != "" {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			cluster.Claim().Release(ctx)
		}
		return func() {
			// Unless the only API server would be this machine's.
			if !env.Founds() || env.Journal.Passed(journal.KubeletStart) {
				progress.Flush(ctx, lingerLimit)
			}
		}
	}
	return progress
}

// end tells how the run has ended.
func (r *run) end(ctx context.Context, err error) error {
	last, _ := r.doneStatus()
	if err != nil {
		last = stopped(err, "start")
		err = r.announce(ctx, last)
	}
	r.report(ctx, last)
	r.host.Kubernetes.RemoveSecrets()
	if r.signOff != nil {
		defer r.signOff(ctx)()
	}
	if err == nil {
		last.Message += fmt.Sprintf(", after %.1fs", time.Since(r.began).Seconds())
		return r.announce(ctx, last)
	}
	return err
}

// stopped makes the final event of an error, which may not name its step.
func stopped(err error, step string) event.Event {
	last := event.Of(err)
	last.State, last.Step, last.Reason = event.Stopped, cmp.Or(last.Step, step), cmp.Or(last.Reason, "Unknown")
	return last
}

// announce prints a final event. It returns errReported unless that is done.
func (c cli) announce(ctx context.Context, last event.Event) error {
	if last.State == event.Done {
		c.host.Log.InfoContext(ctx, "done: "+last.Message)
		return nil
	}
	console.Say(console.WithStep(ctx, last.Step), c.host.Log, "stopped: "+last.Text(), console.Tag{Kind: "stopped", Reason: last.Reason})
	return errReported
}
