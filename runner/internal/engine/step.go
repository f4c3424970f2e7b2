// Package engine runs the steps of any operation: it retries them, bounds their time,
// and tells what happens.
package engine

import (
	"context"
	"errors"
	"time"
)

// Step is one thing that has to be true of the machine or the cluster. It may be killed at any instruction.
type Step struct {
	Name string
	// Run makes one attempt. Its error may be any of package event's, or [ErrMoot].
	Run func(ctx context.Context) error
	// Done looks at this machine, cheaply, and reports whether there is nothing
	// to do. It is asked again from time to time, so a step whose work has been
	// undone is run again. Without it, a step runs once in every run of the runner.
	Done func() bool
	// Once keeps the engine from coming back to the step, whatever Done says later.
	Once bool

	// Limit bounds one attempt, if not the usual one. It grows when attempts run into
	// it, so that a slow machine gets there in the end.
	Limit time.Duration
	// Poll is the shortest pause between two looks at what the step waits for, if not the usual one.
	Poll time.Duration
	// Patience, if set, is how long attempts are made. It is for operations that somebody is watching.
	Patience time.Duration
	// Otherwise, if set, is given the error with which the step would end the operation. If it returns nil, that goes on.
	Otherwise func(context.Context, error) error
}

// UsualLimit is many times what a phase of kubeadm takes, and far less than kubeadm's own timeouts.
const UsualLimit = 45 * time.Second

// ErrMoot is a step's finding that the operation does not apply to this machine after all.
var ErrMoot = errors.New("the operation does not apply")

// InTurn makes one attempt of several parts.
func InTurn(parts ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, part := range parts {
			if err := part(ctx); err != nil {
				return err
			}
		}
		return nil
	}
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
