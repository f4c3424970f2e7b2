package leave

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/console"
)

const (
	retryEvery  = 500 * time.Millisecond
	repeatEvery = 30 * time.Second
	// overtime lets an attempt that began in time end. One may hold the lock while an API server shuts down.
	overtime = 3 * time.Minute
)

// step makes attempts for so long. Unlike a join it has somebody watching, and so it gives up.
func (r run) step(ctx context.Context, name string, limit time.Duration, attempt func(context.Context) error) error {
	limit = min(limit, r.Timeout)
	ctx, cancel := context.WithTimeout(console.WithStep(ctx, name), limit+overtime)
	defer cancel()
	switch err := r.retry(ctx, limit, attempt); {
	case err == nil:
		return nil
	case errors.As(err, new(*engine.Stopped)):
		return fmt.Errorf("%s: %w", name, err)
	default:
		return fmt.Errorf("%s: gave up after %s: %s", name, limit, explain(err))
	}
}

// optional is a step that --force goes on without.
func (r run) optional(ctx context.Context, name string, limit time.Duration, attempt func(context.Context) error) error {
	switch err := r.step(ctx, name, limit, attempt); {
	case err == nil, ctx.Err() != nil:
		return err
	case r.Force:
		r.log.WarnContext(ctx, err.Error()+"; going on, because of --force")
		return nil
	default:
		return fmt.Errorf("%w; --force goes on regardless", err)
	}
}

func (r run) retry(ctx context.Context, limit time.Duration, attempt func(context.Context) error) error {
	var said string
	var saidAt time.Time
	for began := time.Now(); ; {
		err := attempt(ctx)
		if err == nil || ctx.Err() != nil || errors.As(err, new(*engine.Stopped)) || time.Since(began) >= limit {
			return err
		}
		if cause(err) != said {
			said, saidAt = cause(err), time.Now()
			r.log.InfoContext(ctx, said)
		} else if time.Since(saidAt) >= repeatEvery {
			saidAt = time.Now()
			r.log.InfoContext(ctx, explain(err))
		}
		if engine.Sleep(ctx, retryEvery) != nil {
			return err
		}
	}
}

// cause is an error without its advice.
func cause(err error) string {
	if failed, ok := errors.AsType[*engine.Failed](err); ok {
		return failed.Cause
	}
	if stopped, ok := errors.AsType[*engine.Stopped](err); ok {
		return stopped.Cause
	}
	return err.Error()
}

// explain is an error with its advice.
func explain(err error) string {
	if waiting, ok := errors.AsType[*engine.Waiting](err); ok && waiting.Advice != "" {
		return err.Error() + "; " + waiting.Advice
	}
	return err.Error()
}
