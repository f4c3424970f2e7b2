package claim

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/protocol/steady"
)

// lease is one of the Leases that make up a claim.
type lease struct {
	at kube.Meta
	// courtesy marks a control plane's use of the Lease that workers can write. It tells them
	// that the name is taken. A rival there gets one lease's time to register its Node, and no say.
	courtesy bool

	held      atomic.Bool
	rival     steady.Watch
	contested time.Time
}

func (c *Claim) take(ctx context.Context, l *lease) error {
	found, err := c.cluster.Lease(ctx, l.at.Namespace, l.at.Name)
	switch {
	case kube.IsNotFound(err):
		found = kube.Lease{Metadata: l.at}
	case err != nil:
		l.rival.Reset()
		return err
	case found.Spec.Holder == c.me.ID && l.held.Load():
		return nil
	case found.Spec.Holder != c.me.ID:
		l.held.Store(false)
		if err := c.outwait(l, found.Metadata.ResourceVersion); err != nil {
			return err
		}
	}
	found.Renew(c.me.ID, duration)
	err = c.cluster.SwapLease(ctx, found)
	switch l.held.Store(err == nil); {
	case l.courtesy && (!kube.IsConflict(err) || l.contest() >= duration):
		return nil
	case kube.IsConflict(err):
		return event.Wait("NameClaimed", "another machine that wants the name "+c.me.Name, "")
	}
	return err
}

// outwait returns nil once a rival's claim, which is at that version now, may be overwritten.
func (c *Claim) outwait(l *lease, version string) error {
	switch {
	case l.courtesy && l.contest() >= duration:
		return nil
	case l.courtesy:
	case l.rival.Changed(version):
		return c.twin("is joining")
	case l.rival.See(version) >= duration:
		return nil
	}
	return event.Wait("NameClaimed", "another machine's claim on the name "+c.me.Name+" to run out", "")
}

// contest notes that there is a rival, and returns how long ago the first was seen.
func (l *lease) contest() time.Duration {
	if l.contested.IsZero() {
		l.contested = time.Now()
	}
	return time.Since(l.contested)
}

func (c *Claim) renew(ctx context.Context, l *lease) {
	if !l.held.Load() {
		return
	}
	found, err := c.cluster.Lease(ctx, l.at.Namespace, l.at.Name)
	if kube.IsNotFound(err) || err == nil && found.Spec.Holder != c.me.ID {
		l.held.Store(false)
	} else if err == nil {
		found.Renew(c.me.ID, duration)
		_ = c.cluster.SwapLease(ctx, found) // the next round finds out what came of it
	}
}
