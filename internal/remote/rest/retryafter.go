package rest

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// maxRetryAfter keeps one odd header from silencing a machine for long.
const maxRetryAfter = 30 * time.Second

// holdOffs remembers until when each server has asked to be left alone.
type holdOffs struct{ until sync.Map }

// note reads Retry-After. Jitter only ever adds to it, so that those who were turned away together do not return together.
func (h *holdOffs) note(server string, reply *http.Response) {
	if reply.StatusCode != http.StatusTooManyRequests && reply.StatusCode != http.StatusServiceUnavailable {
		return
	}
	if pause := retryAfter(reply.Header); pause > 0 {
		h.until.Store(server, time.Now().Add(pause+rand.N(pause/4+1)))
	}
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	// A date is on the server's clock, and so is the reply's own.
	then, thenErr := http.ParseTime(value)
	now, nowErr := http.ParseTime(header.Get("Date"))
	if thenErr != nil || nowErr != nil {
		return 0
	}
	return min(then.Sub(now), maxRetryAfter)
}

// await returns once server may be asked again.
func (h *holdOffs) await(ctx context.Context, server string) error {
	until, held := h.until.Load(server)
	if !held {
		return nil
	}
	select {
	case <-time.After(time.Until(until.(time.Time))):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
