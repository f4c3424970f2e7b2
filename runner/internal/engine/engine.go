package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/avast/retry-go/v4"

	"github.com/joinery/joinery/runner/failure"
	"github.com/joinery/joinery/runner/internal/engine/console"
)

const (
	// recheckEvery is how long a step's Done is believed.
	recheckEvery = 10 * time.Second
	// maxLimitDoublings bounds the growth of a step's time limit.
	maxLimitDoublings = 3
)

// Engine runs steps. Every field must be set.
type Engine struct {
	// Steps is asked again after every step, since a step may decide what follows it.
	Steps func() []Step
	// Deadline is how long the run may take before it counts as stalled.
	Deadline time.Duration
	Log      *slog.Logger
	// Report is told of every change of status.
	Report func(Status)
	// OnFailure is called when the run stalls and when it stops.
	OnFailure func(context.Context, Status)
	// Random returns a number in [0, 1), for jitter.
	Random func() float64

	began    time.Time
	stalled  bool
	status   Status
	progress map[string]*progress
	current  *progress
	waits    waitLog
	delay    time.Duration
}

// progress is what the engine knows of one step in this run.
type progress struct {
	name     string
	poll     time.Duration
	doneAt   time.Time
	started  time.Time
	failures int
	timeouts int
}

// Run returns nil once every step is done, a [*Stopped], or the reason why ctx ended.
func (e *Engine) Run(ctx context.Context) error {
	e.began, e.progress = time.Now(), map[string]*progress{}
	err := retry.Do(func() error { return e.explain(ctx, e.advance(ctx)) },
		retry.Context(ctx),
		retry.UntilSucceeded(),
		retry.RetryIf(func(err error) bool { return !errors.As(err, new(*Stopped)) }),
		retry.DelayType(func(uint, error, *retry.Config) time.Duration { return e.delay }),
	)
	if stopped, ok := errors.AsType[*Stopped](err); ok {
		e.giveNotice(ctx, StateStopped, stopped.Cause, stopped.Advice)
	}
	return err
}

// advance runs steps until one does not succeed. Nothing is ever undone.
func (e *Engine) advance(ctx context.Context) error {
	for {
		step, ok := e.next()
		if !ok {
			return nil
		}
		if err := e.attempt(ctx, step); err != nil {
			return err
		}
	}
}

// next returns the first step that has work to do.
func (e *Engine) next() (Step, bool) {
	for _, step := range e.Steps() {
		p := e.progress[step.Name]
		if p == nil {
			p = &progress{name: step.Name, poll: step.Poll}
			e.progress[step.Name] = p
		}
		if !p.doneAt.IsZero() && (step.Done == nil || time.Since(p.doneAt) < recheckEvery) {
			continue
		}
		if step.Done != nil && step.Done() {
			p.doneAt = time.Now()
			continue
		}
		p.doneAt = time.Time{}
		return step, true
	}
	return Step{}, false
}

func (e *Engine) attempt(ctx context.Context, step Step) error {
	ctx = console.WithStep(ctx, step.Name)
	p := e.progress[step.Name]
	if e.current != p {
		e.current, e.waits, p.started = p, waitLog{}, time.Now()
		e.Log.InfoContext(ctx, "started")
		e.report("started", "")
	}

	limit := step.Limit << min(p.timeouts, maxLimitDoublings)
	overdue := &Failed{
		Cause:  fmt.Sprintf("it did not finish in %s and was killed", limit),
		Advice: "look for a program that hangs, or a machine that is overloaded",
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, overdue)
	defer cancel()

	err := step.Run(ctx)
	if err == nil {
		p.doneAt, p.failures = time.Now(), 0
		return nil
	}
	if errors.Is(context.Cause(ctx), overdue) && !errors.As(err, new(*Stopped)) {
		p.timeouts++
		return overdue
	}
	return err
}

// explain tells the user about an attempt's error and sets the delay before the next.
func (e *Engine) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.As(err, new(*Stopped)) {
		return err
	}
	ctx = console.WithStep(ctx, e.current.name)

	var cause, advice string
	if waiting, ok := errors.AsType[*Waiting](err); ok {
		cause, advice = waiting.Error(), waiting.Advice
		e.delay = e.jitter(pollDelay(time.Since(e.current.started), e.current.poll, e.stalled))
		if line, due := e.waits.line(waiting); due {
			e.Log.InfoContext(ctx, line)
		}
	} else {
		failed, ok := errors.AsType[*Failed](err)
		if !ok {
			diagnosis := failure.Classify(err.Error())
			if diagnosis.Action == failure.Stop {
				return Stop(diagnosis.Cause, diagnosis.Advice)
			}
			failed = &Failed{Cause: diagnosis.Cause, Advice: diagnosis.Advice}
		}
		cause, advice = failed.Cause, failed.Advice
		e.failed(ctx, failed)
	}

	e.report(cause, advice)
	if !e.stalled && time.Since(e.began) > e.Deadline {
		e.stalled = true
		e.giveNotice(ctx, StateStalled, cause, advice)
	}
	return err
}

func (e *Engine) failed(ctx context.Context, failed *Failed) {
	p := e.current
	p.failures++
	e.delay = e.jitter(backOff(p.failures, e.stalled))
	e.Log.InfoContext(ctx, fmt.Sprintf("attempt %d failed: %s; retrying in %.1fs", p.failures, failed.Cause, e.delay.Seconds()))
	if failed.Advice != "" && p.failures%10 == 2 {
		e.Log.InfoContext(ctx, "if this goes on: "+failed.Advice)
	}
	// The cause may be that an earlier step's work has been undone.
	for _, step := range e.Steps() {
		if earlier := e.progress[step.Name]; earlier != nil && step.Done != nil {
			earlier.doneAt = time.Time{}
		}
	}
}

func (e *Engine) report(message, advice string) {
	status := Status{State: StateRunning, Step: e.current.name, Message: message, Advice: advice}
	if e.stalled {
		status.State = StateStalled
	}
	if status != e.status {
		e.status = status
		e.Report(status)
	}
}

func (e *Engine) giveNotice(ctx context.Context, state State, cause, advice string) {
	ctx = console.WithStep(ctx, e.current.name)
	e.status = Status{State: state, Step: e.current.name, Message: cause, Advice: advice}
	e.Log.InfoContext(ctx, string(state)+": "+withAdvice(cause, advice))
	e.Report(e.status)
	e.OnFailure(ctx, e.status)
}
