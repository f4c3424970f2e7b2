package engine

import (
	"cmp"
	"math/rand/v2"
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
	random := e.Random
	if random == nil {
		random = rand.Float64
	}
	return time.Duration(float64(d) * (0.75 + random()/2))
}
