// Package engine takes a machine through a list of steps, and keeps trying until
// they are all done or one says that nothing can help.
package engine

import (
	"context"
	"time"
)

// Step is one thing that has to be true of the machine or the cluster.
type Step struct {
	Name string
	// Limit bounds one attempt. It grows when attempts run into it, so that a
	// slow machine gets there in the end.
	Limit time.Duration
	// Poll is the shortest pause between two looks at what the step waits for, if not the usual one.
	Poll time.Duration
	// Done looks at this machine, cheaply, and reports whether there is nothing
	// to do. It is asked again from time to time, so a step whose work has been
	// undone is run again. Without it, a step runs once in every run of the runner.
	Done func() bool
	// Run makes one attempt. It may return a [*Waiting] or a [*Stopped].
	Run func(ctx context.Context) error
}

// Waiting means that a step cannot go on until something else happens. The step
// is tried again soon, so finding this out must be cheap.
type Waiting struct {
	// For follows the words "waiting for". It should not change from one look to the next.
	For string
	// Advice is shown once the wait has lasted.
	Advice string
	// Urgent shows it at once, for a wait that no ordinary boot goes through.
	Urgent bool
}

func (w *Waiting) Error() string { return "waiting for " + w.For }

// Wait returns a [*Waiting].
func Wait(what, advice string) error { return &Waiting{For: what, Advice: advice} }

// Alert returns an urgent [*Waiting].
func Alert(what, advice string) error { return &Waiting{For: what, Advice: advice, Urgent: true} }

// Stopped means that no wait can cure the fault.
type Stopped struct {
	Cause  string
	Advice string
}

func (s *Stopped) Error() string { return withAdvice(s.Cause, s.Advice) }

// Stop returns a [*Stopped].
func Stop(cause, advice string) error { return &Stopped{Cause: cause, Advice: advice} }

// Failed is a failed attempt whose cause the step knows. Any other error is
// explained by the failure classifier.
type Failed struct {
	Cause  string
	Advice string
}

func (f *Failed) Error() string { return withAdvice(f.Cause, f.Advice) }

// Fail returns a [*Failed].
func Fail(cause, advice string) error { return &Failed{Cause: cause, Advice: advice} }

func withAdvice(text, advice string) string {
	if advice == "" {
		return text
	}
	return text + "; " + advice
}

// Sleep waits for d, or returns the reason why ctx ended.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
