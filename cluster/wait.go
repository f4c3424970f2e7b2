package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	pollEvery = time.Second
	// repeatEvery keeps a pipeline from taking a quiet wait for a job that hangs.
	repeatEvery = time.Minute
	// maxChanges bounds the lines of one look.
	maxChanges = 10
)

// Wait looks until the cluster matches, and passes each change to tell, which may be nil, as
// one line. The API need not be up yet. If ctx ends first, Wait returns the last report that
// says something, and an error that gives the first cause in it. It fails at once if two clusters answer.
func (c *Cluster) Wait(ctx context.Context, o Options, tell func(line string)) (Report, error) {
	if tell == nil {
		tell = func(string) {}
	}
	report := poll(ctx, func(ctx context.Context) Report {
		report, _ := c.Status(ctx, o) // the report holds the error
		return report
	}, tell)
	if !report.Matches {
		return report, errors.New(report.diagnosis())
	}
	return report, nil
}

func poll(ctx context.Context, look func(context.Context) Report, tell func(string)) Report {
	var best, last Report
	var told time.Time
	for {
		report := look(ctx)
		if report.Matches || slices.Contains(report.Reasons, twoClusters) {
			return report
		}
		// A look that was cut short says nothing about the cluster.
		if ended(ctx) && len(best.Problems) > 0 {
			return best
		}
		if report.Reachable || len(best.Groups) == 0 {
			best = report
		} else {
			best.Reachable, best.Problems, best.Reasons = false, slices.Clone(report.Problems), report.Reasons
			best.addProblem(lastSeen, "before that: "+best.summary())
		}

		lines := changes(last, report)
		if len(lines) == 0 && time.Since(told) >= repeatEvery {
			lines = report.keyLines()[:1]
		}
		for _, line := range lines {
			tell(line)
			told = time.Now()
		}
		last = report

		// A large cluster takes long to list, and is asked less often.
		pause := min(pollEvery+time.Duration(len(report.Machines))*10*time.Millisecond, 15*time.Second)
		select {
		case <-ctx.Done():
			return best
		case <-time.After(pause):
		}
	}
}

// ended is true from the deadline on, which a request may notice before its context does.
func ended(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ctx.Err() != nil || ok && !time.Now().Before(deadline)
}

func (r Report) keyLines() []string {
	if !r.Reachable {
		return r.Problems
	}
	lines := []string{r.summary()}
	if r.Lock != nil {
		lines = append(lines, r.lockLine())
	}
	if r.Etcd != nil {
		lines = append(lines, r.Etcd.summary())
	}
	// The counts speak for themselves, unless they are all right.
	if !slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Have < g.Want }) {
		lines = append(lines, r.Problems...)
	}
	return append(lines, r.causes()...)
}

// changes returns what is true now and was not before.
func changes(before, now Report) []string {
	known := before.keyLines()
	lines := slices.DeleteFunc(slices.Clone(now.keyLines()), func(line string) bool { return slices.Contains(known, line) })
	if len(lines) > maxChanges {
		return append(lines[:maxChanges], fmt.Sprintf("and %d more changes", len(lines)-maxChanges))
	}
	return lines
}
