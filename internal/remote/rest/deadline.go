package rest

import (
	"context"
	"net"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// resolveLimit lets a resolver give up on two dead name servers and ask a third.
const resolveLimit = 15 * time.Second

// withDeadline times a request's name lookup apart from the rest. A slow resolver
// must neither fail every request nor pass for a server that is silent.
func withDeadline(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var resolving atomic.Bool
	timer := time.AfterFunc(limit, func() {
		if resolving.Load() {
			cancel(&net.DNSError{Err: "i/o timeout", Name: "the server's name", IsTimeout: true})
		}
		cancel(context.DeadlineExceeded)
	})
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart: func(httptrace.DNSStartInfo) {
			resolving.Store(true)
			timer.Reset(resolveLimit)
		},
		DNSDone: func(httptrace.DNSDoneInfo) {
			timer.Reset(limit)
			resolving.Store(false)
		},
	})
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
