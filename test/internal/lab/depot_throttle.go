//go:build linux

package lab

import (
	"context"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/joinery/joinery/test/internal/cache"
)

// UseSlowRegistry takes the images off every prepared machine, and starts a registry that sends each
// so many bytes a second, over all of its connections together. Call it before the first [Lab.Create].
func (l *Lab) UseSlowRegistry(ctx context.Context, bytesPerSecond int) (*Depot, error) {
	prepared := l.image
	d, err := l.UseStock(ctx, cache.Debian())
	if err == nil {
		err = d.StartRegistry(ctx)
	}
	if err != nil {
		return nil, err
	}
	l.image, l.image.store = prepared, ""
	d.Registry.throttle.rate = bytesPerSecond
	return d, nil
}

// throttle gives each client a link of its own.
type throttle struct {
	rate int

	mu        sync.Mutex
	busyUntil map[netip.Addr]time.Time
}

func (t *throttle) wrap(w http.ResponseWriter, client netip.Addr) http.ResponseWriter {
	if t.rate == 0 {
		return w
	}
	return throttled{w, t, client}
}

// reserve returns when the client's link will have carried so many more bytes.
func (t *throttle) reserve(client netip.Addr, size int) time.Time {
	// slack makes up for sleeps that overrun on a busy host.
	const slack = 50 * time.Millisecond
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busyUntil == nil {
		t.busyUntil = map[netip.Addr]time.Time{}
	}
	start := time.Now().Add(-slack)
	if busy := t.busyUntil[client]; busy.After(start) {
		start = busy
	}
	t.busyUntil[client] = start.Add(time.Duration(size) * time.Second / time.Duration(t.rate))
	return t.busyUntil[client]
}

type throttled struct {
	http.ResponseWriter
	throttle *throttle
	client   netip.Addr
}

func (w throttled) Write(data []byte) (int, error) {
	time.Sleep(time.Until(w.throttle.reserve(w.client, len(data))))
	return w.ResponseWriter.Write(data)
}
