package lock

import (
	"context"
	"errors"
	"slices"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/engine"
)

// Hold is the lock, taken and kept alive.
type Hold struct {
	lock    *Lock
	end     context.CancelCauseFunc
	renewer chan struct{}
}

// Take takes the lock if it is still as seen, and returns ErrLost if not. The
// returned context ends, with ErrLost as its cause, once another holder is seen.
func (l *Lock) Take(ctx context.Context, seen State) (context.Context, *Hold, error) {
	if seen.Busy {
		return nil, nil, ErrLost
	}
	lease := seen.lease
	lease.Renew(l.me.ID, duration)
	lease.Metadata.Annotate(holderNameKey, l.me.Name)
	lease.Metadata.Annotate(peerURLKey, l.me.PeerURL)
	if err := l.store.SwapLease(ctx, lease); kube.IsConflict(err) {
		return nil, nil, ErrLost
	} else if err != nil {
		return nil, nil, err
	}

	ctx, end := context.WithCancelCause(ctx)
	hold := &Hold{lock: l, end: end, renewer: make(chan struct{})}
	go hold.renew(ctx)
	return ctx, hold, nil
}

func (h *Hold) renew(ctx context.Context) {
	defer close(h.renewer)
	for engine.Sleep(ctx, renewEvery) == nil {
		// Any other error is borne: the API blinks during the very changes that the lock guards.
		if err := h.lock.update(ctx, func(*kube.Lease) {}); errors.Is(err, ErrLost) {
			h.end(ErrLost)
		}
	}
}

// Release stops renewing and frees the lock. See [Lock.Release].
func (h *Hold) Release(ctx context.Context) error {
	h.end(nil)
	<-h.renewer
	return h.lock.Release(ctx)
}

// Condemn records that a member is about to be removed, and drops the record of
// any that is no longer among members.
//
// etcd's removal names only an ID. It cannot be made to depend on the lock, or on
// the member still being a learner, and it may land long after it was decided. So
// the decision is written here first, which only the holder can do, and a machine
// never reports done while its own member is condemned.
func (h *Hold) Condemn(ctx context.Context, id string, members []string) error {
	return h.lock.update(ctx, func(lease *kube.Lease) {
		kept := slices.DeleteFunc(condemned(*lease), func(old string) bool { return !slices.Contains(members, old) })
		setCondemned(lease, append(kept, id))
	})
}

// Forget drops the record of a member. That is safe only if it is gone, or if no
// removal of it can have been sent.
func (h *Hold) Forget(ctx context.Context, id string) error {
	return h.lock.update(ctx, func(lease *kube.Lease) {
		setCondemned(lease, slices.DeleteFunc(condemned(*lease), func(old string) bool { return old == id }))
	})
}
