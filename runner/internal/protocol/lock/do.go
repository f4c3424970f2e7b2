package lock

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/joinery/joinery/internal/node/event"
)

// ReleaseLimit bounds the release that follows any work.
const ReleaseLimit = 15 * time.Second

// Await is [Lock.Look], and waits unless this machine may take the lock.
func (l *Lock) Await(ctx context.Context) (State, error) {
	state, err := l.Look(ctx)
	if state.Busy {
		err = event.Wait("LockHeld", "the lock, held by "+state.HolderName, "it is taken over once its holder has been silent for 30s")
	}
	return state, err
}

// Do takes the lock if it is still as seen, does the work, and releases it whatever happens.
func (l *Lock) Do(ctx context.Context, seen State, log *slog.Logger, work func(held context.Context, hold *Hold, condemned []string) error) error {
	held, hold, err := l.Take(ctx, seen)
	if err != nil {
		return err
	}
	log.InfoContext(ctx, "took the lock")
	if seen.HolderName != "" && !seen.Mine {
		log.InfoContext(ctx, "its last holder, "+seen.HolderName+", had stopped renewing it")
	}

	err = work(held, hold, seen.Condemned)

	// Also when the runner is shutting down: it saves the others a wait.
	releaseCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ReleaseLimit)
	defer cancel()
	log.InfoContext(ctx, "releasing the lock")
	if releaseErr := hold.Release(releaseCtx); err == nil || errors.Is(releaseErr, ErrLost) {
		return releaseErr
	}
	return err
}

// Drop releases a lock that is left from a crash or an outage: nobody waits while holding it.
func (l *Lock) Drop(ctx context.Context, seen State, log *slog.Logger) error {
	if !seen.Mine {
		return nil
	}
	log.InfoContext(ctx, "releasing the lock")
	if err := l.Release(ctx); !errors.Is(err, ErrLost) {
		return err
	}
	return nil
}
