// Package report publishes a runner's progress to the cluster, in the background.
// Nothing that goes wrong here holds the join up or fails it.
package report

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/joinery/joinery/internal/node/progress"
)

const (
	shortestGap = time.Second
	// longestGap holds 1,000 machines to 67 tries a second, whatever happens to them.
	longestGap = 15 * time.Second
)

// ErrShutOut means that the cluster will never take this machine's record.
var ErrShutOut = errors.New("the cluster refuses this machine's credentials")

// Publisher keeps the cluster's copy of one record up to date.
type Publisher struct {
	latest                 atomic.Pointer[progress.Record]
	changed, landed, ended chan struct{}
}

// Start writes first, and then each later record, until a final one is written or ctx ends.
func Start(ctx context.Context, first progress.Record, write func(context.Context, progress.Record) error) *Publisher {
	p := &Publisher{changed: make(chan struct{}, 1), landed: make(chan struct{}), ended: make(chan struct{})}
	p.latest.Store(&first)
	go p.run(ctx, write)
	return p
}

// Set replaces the record. It never blocks.
func (p *Publisher) Set(record progress.Record) {
	p.latest.Store(&record)
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// AwaitFirst waits, for at most limit, until the cluster has any record of this run.
func (p *Publisher) AwaitFirst(ctx context.Context, limit time.Duration) { await(ctx, p.landed, limit) }

// Flush waits, for at most limit, until the cluster has the final record. It
// reports whether there is nothing left to wait for.
func (p *Publisher) Flush(ctx context.Context, limit time.Duration) bool {
	return await(ctx, p.ended, limit)
}

func await(ctx context.Context, event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return false
}

func (p *Publisher) run(ctx context.Context, write func(context.Context, progress.Record) error) {
	defer close(p.ended)
	var past history
	// Jitter spreads out machines that were switched on together.
	for last, jitter := time.Now(), 0.75+rand.Float64()/2; ; {
		record := *p.latest.Load()
		select {
		case <-ctx.Done():
			return
		case <-p.changed:
			continue
		case <-time.After(time.Until(last.Add(time.Duration(float64(past.gap(record)) * jitter)))):
		}
		err := write(ctx, record)
		last, past.tried = time.Now(), record
		if err != nil {
			past.failures++
		} else if past.failures, past.writes = 0, past.writes+1; past.writes == 1 {
			close(p.landed)
		}
		if record.State.Final() && (err == nil || errors.Is(err, ErrShutOut)) {
			return
		}
	}
}

// history is what has become of the tries so far.
type history struct {
	tried progress.Record
	// failures counts those since the last write.
	writes, failures int
}

// gap is the time from the last try to the next.
func (h history) gap(record progress.Record) time.Duration {
	switch {
	case record.State.Final() && !h.tried.State.Final():
		return 0
	case h.failures > 0 && record.Step != h.tried.Step:
		// The runner has got further, perhaps because the API is there now.
		return shortestGap
	case h.failures > 0:
		return doubled(h.failures)
	case record != h.tried:
		return doubled(h.writes)
	default:
		return progress.Heartbeat
	}
}

func doubled(times int) time.Duration { return min(shortestGap<<min(times, 8), longestGap) }
