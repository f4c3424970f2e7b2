package status

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	pollEvery = time.Second
	// repeatEvery keeps a pipeline from taking a quiet wait for a job that hangs.
	repeatEvery = time.Minute
	// mostNews bounds the lines of one look.
	mostNews = 10
)

// Wait looks until the cluster matches or ctx ends, and tells of every change.
// It returns the best diagnosis that it has.
func Wait(ctx context.Context, look func(context.Context) Report, tell func(string)) Report {
	var best, last Report
	var told time.Time
	for {
		began := time.Now()
		report := look(ctx)
		if report.Matches {
			return report
		}
		// A look that was cut short says nothing about the cluster.
		if !report.Reachable && ended(ctx) && len(best.Problems) > 0 {
			return best
		}
		if report.Reachable || len(best.Groups) == 0 {
			best = report
		} else {
			best.Reachable, best.Problems = false, slices.Concat(report.Problems, []string{"before that: " + best.Summary()})
		}

		lines := news(last, report)
		if len(lines) == 0 && time.Since(told) >= repeatEvery {
			lines = report.headlines()[:1]
		}
		for _, line := range lines {
			tell(line)
			told = time.Now()
		}
		last = report

		// A large cluster takes long to list, and is asked less often.
		pause := pollEvery
		if report.Reachable {
			pause = min(max(pause, 3*time.Since(began)), 15*time.Second)
		}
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

func (r Report) headlines() []string {
	if !r.Reachable {
		return r.Problems
	}
	lines := []string{r.Summary()}
	if r.Lock != nil {
		lines = append(lines, r.lockLine())
	}
	// The counts speak for themselves, unless they are all right.
	if !slices.ContainsFunc(r.Groups, func(g Group) bool { return g.Have < g.Want }) {
		lines = append(lines, r.Problems...)
	}
	return append(lines, r.causes()...)
}

// news returns what is true now and was not before.
func news(before, now Report) []string {
	known := before.headlines()
	lines := slices.DeleteFunc(slices.Clone(now.headlines()), func(line string) bool { return slices.Contains(known, line) })
	if len(lines) > mostNews {
		return append(lines[:mostNews], fmt.Sprintf("and %d more changes", len(lines)-mostNews))
	}
	return lines
}
