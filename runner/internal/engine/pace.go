package engine

import (
	"cmp"
	"fmt"
	"time"
)

const (
	firstBackOff = 500 * time.Millisecond
	// maxBackOff is low because the time from the end of a fault to progress matters
	// more than the cost of an attempt.
	maxBackOff   = 4 * time.Second
	usualPoll    = 200 * time.Millisecond
	slowestPoll  = 2 * time.Second
	stalledDelay = 10 * time.Second

	// adviseAfter keeps advice off the console during the waits of an ordinary boot.
	adviseAfter = 10 * time.Second
	repeatEvery = time.Minute
)

func backOff(failures int, stalled bool) time.Duration {
	if stalled {
		return stalledDelay
	}
	return min(firstBackOff<<min(failures-1, 8), maxBackOff)
}

// pollDelay keeps the time lost to polling a small share of the wait itself.
func pollDelay(waited, shortest time.Duration, stalled bool) time.Duration {
	if stalled {
		return stalledDelay
	}
	return min(max(waited/50, cmp.Or(shortest, usualPoll)), slowestPoll)
}

// jitter spreads out machines that were switched on together.
func (e *Engine) jitter(d time.Duration) time.Duration {
	return time.Duration(float64(d) * (0.75 + e.Random()/2))
}

// waitLog decides which looks at a wait are worth a line on the console.
type waitLog map[string]*wait

type wait struct{ first, due time.Time }

func (l waitLog) line(w *Waiting) (line string, due bool) {
	now := time.Now()
	seen := l[w.For]
	switch {
	case seen == nil && w.Urgent:
		l[w.For] = &wait{first: now, due: now.Add(repeatEvery)}
		return withAdvice(w.Error(), w.Advice), true
	case seen == nil:
		l[w.For] = &wait{first: now, due: now.Add(adviseAfter)}
		return w.Error(), true
	case now.Before(seen.due):
		return "", false
	default:
		seen.due = now.Add(repeatEvery)
		return withAdvice(fmt.Sprintf("%s for %s", w, now.Sub(seen.first).Round(time.Second)), w.Advice), true
	}
}
