package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/failure"
	"github.com/joinery/joinery/runner/internal/engine/console"
)

const (
	// recheckEvery is how long a step's Done is believed.
	recheckEvery = 10 * time.Second
	// maxLimitDoublings bounds the growth of a step's time limit.
	maxLimitDoublings = 3
)

// Engine runs one operation after another, under one deadline.
type Engine struct {
	// Deadline, if set, is how long all may take before they count as stalled.
	Deadline time.Duration
	Log      *slog.Logger
	// Report is told of every new event. The last one, done or stopped, is the caller's to tell.
	Report func(context.Context, event.Event)
	// Random, if set, gives the jitter, as a number in [0, 1).
	Random func() float64

	began   time.Time
	stalled bool
	latest  event.Event
}

// task is a step, and what has become of it in this run.
type task struct {
	Step
	doneAt, started    time.Time
	failures, timeouts int
	waits              waitLog
}

// Run returns nil once every step is done. Otherwise it returns [ErrMoot], the reason
// why ctx ended, or an [*event.Error] that is stopped and names its step. Nothing is ever undone.
func (e *Engine) Run(ctx context.Context, steps ...Step) error {
	if e.began.IsZero() {
		e.began = time.Now()
	}
	tasks := make([]*task, len(steps))
	for i, step := range steps {
		tasks[i] = &task{Step: step}
	}
	var current *task
	for ctx.Err() == nil {
		i := slices.IndexFunc(tasks, (*task).due)
		if i < 0 {
			return nil
		}
		ctx := console.WithStep(ctx, tasks[i].Name)
		if current != tasks[i] {
			current = tasks[i]
			current.started, current.waits = time.Now(), waitLog{}
		}
		if e.latest.Step != current.Name {
			console.Say(ctx, e.Log, "started", console.Tag{Kind: string(event.Started)})
			e.tell(ctx, current, event.Event{Kind: event.Started, Message: "started"})
		}

		switch err := current.attempt(ctx); {
		case err == nil:
			current.doneAt, current.failures = time.Now(), 0
		case errors.Is(err, ErrMoot):
			return err
		case ctx.Err() != nil:
		case event.IsStop(err) || current.Patience > 0 && time.Since(current.started) >= current.Patience:
			if err := current.giveUp(ctx, err); err != nil {
				return err
			}
		default:
			if !event.IsWait(err) {
				doubt(tasks)
			}
			_ = Sleep(ctx, e.setback(ctx, current, Explain(err))) // the loop sees to ctx
		}
	}
	return context.Cause(ctx)
}

// Learn runs a step that finds something out, and returns that.
func Learn[T any](ctx context.Context, e *Engine, step Step, find func(context.Context) (T, error)) (found T, err error) {
	step.Run = func(ctx context.Context) (err error) {
		found, err = find(ctx)
		return err
	}
	err = e.Run(ctx, step)
	return found, err
}

// Explain gives a reason and advice to an error that has none. However grave its text
// sounds, the result is a failure to be retried.
func Explain(err error) *event.Error {
	if known, ok := errors.AsType[*event.Error](err); ok {
		return known
	}
	d := failure.Classify(err.Error())
	return &event.Error{Event: event.Event{Kind: event.Failed, Reason: event.Reason(cmp.Or(d.Reason, "Unknown")), Message: cmp.Or(d.Cause, "it failed without a word"), Advice: d.Advice}}
}

// due reports whether the task has work to do.
func (t *task) due() bool {
	if !t.doneAt.IsZero() && (t.Done == nil || t.Once || time.Since(t.doneAt) < recheckEvery) {
		return false
	}
	if t.doneAt = (time.Time{}); t.Done != nil && t.Done() {
		t.doneAt = time.Now()
	}
	return t.doneAt.IsZero()
}

// doubt has every step looked at again: the cause of a failure may be that earlier work has been undone.
func doubt(tasks []*task) {
	for _, t := range tasks {
		if t.Done != nil && !t.Once {
			t.doneAt = time.Time{}
		}
	}
}

func (t *task) attempt(ctx context.Context) error {
	limit := cmp.Or(t.Limit, UsualLimit) << min(t.timeouts, maxLimitDoublings)
	overdue := event.Fail("AttemptTimedOut", fmt.Sprintf("it did not finish in %s and was killed", limit),
		"look for a program that hangs, or a machine that is overloaded")
	ctx, cancel := context.WithTimeoutCause(ctx, limit, overdue)
	defer cancel()

	err := t.Run(ctx)
	if err != nil && errors.Is(context.Cause(ctx), overdue) && !event.IsStop(err) {
		t.timeouts++
		return overdue
	}
	return err
}

func (t *task) giveUp(ctx context.Context, err error) error {
	if !event.IsStop(err) {
		last := *Explain(err)
		last.Message = fmt.Sprintf("gave up after %s: %s", t.Patience, last.Message)
		err = &last
	}
	if t.Otherwise != nil {
		err = t.Otherwise(ctx, err)
	}
	if err == nil {
		t.doneAt = time.Now()
		return nil
	}
	last := *Explain(err)
	last.State, last.Step = event.Stopped, t.Name
	return &last
}
