package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine/console"
)

type outcome struct {
	err     error
	console string
	states  []State
	notices []Status
}

func run(ctx context.Context, steps ...Step) (o outcome) {
	var out strings.Builder
	e := Engine{
		Steps:     func() []Step { return steps },
		Deadline:  5 * time.Minute,
		Log:       console.New(&out, redact.Redactor{}),
		Report:    func(s Status) { o.states = slices.Compact(append(o.states, s.State)) },
		OnFailure: func(_ context.Context, s Status) { o.notices = append(o.notices, s) },
		Random:    func() float64 { return 0.5 },
	}
	o.err = e.Run(ctx)
	o.console = out.String()
	return o
}

// script returns a step that gives these results, and then succeeds.
func script(name string, results ...error) Step {
	return Step{Name: name, Limit: time.Minute, Run: func(context.Context) (err error) {
		if len(results) > 0 {
			err, results = results[0], results[1:]
		}
		return err
	}}
}

func TestFailedStepIsRetriedAndEarlierOnesAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		skipped := script("skipped", errors.New("must not run"))
		skipped.Done = func() bool { return true }
		busy := Fail("it is busy", "look at it")
		got := run(t.Context(), script("first"), skipped, script("second", busy, busy, busy, busy, busy))
		want := `joinery: first: started
joinery: second: started
joinery: second: attempt 1 failed: it is busy; retrying in 0.5s
joinery: second: attempt 2 failed: it is busy; retrying in 1.0s
joinery: second: if this goes on: look at it
joinery: second: attempt 3 failed: it is busy; retrying in 2.0s
joinery: second: attempt 4 failed: it is busy; retrying in 4.0s
joinery: second: attempt 5 failed: it is busy; retrying in 4.0s
`
		if got.err != nil || got.console != want {
			t.Errorf("got %v and\n%s", got.err, got.console)
		}
	})
}

func TestOnlyIncurableErrorsStop(t *testing.T) {
	for text, stops := range map[string]bool{
		"something that nobody has seen":                                    false,
		"etcdserver: leader changed":                                        false,
		"host must be a valid IP address or a valid RFC-1123 DNS subdomain": true,
	} {
		synctest.Test(t, func(t *testing.T) {
			got := run(t.Context(), script("step", errors.New(text)))
			if errors.As(got.err, new(*Stopped)) != stops || (len(got.notices) == 1) != stops {
				t.Errorf("%q: got %v and notices %v", text, got.err, got.notices)
			}
		})
	}
}

func TestLongWaitStallsOnceAndStillFinishes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, looks := time.Now(), 0
		got := run(t.Context(), Step{Name: "step", Limit: time.Minute, Run: func(context.Context) error {
			if time.Since(began) > 10*time.Minute {
				looks++
			}
			if time.Since(began) < 20*time.Minute {
				return Wait("the bus", "walk")
			}
			return nil
		}})
		if got.err != nil || !slices.Equal(got.states, []State{StateRunning, StateStalled}) {
			t.Errorf("got %v through %v", got.err, got.states)
		}
		if want := (Status{StateStalled, "step", "waiting for the bus", "walk"}); !slices.Equal(got.notices, []Status{want}) {
			t.Errorf("the notices are %v", got.notices)
		}
		if lines := strings.Count(got.console, "\n"); looks > 65 || lines > 25 {
			t.Errorf("%d looks in the last ten minutes, and %d lines", looks, lines)
		}
		if !strings.Contains(got.console, "step: waiting for the bus\njoinery: step: waiting for the bus for 10s; walk\n") {
			t.Errorf("the advice is not on the second line:\n%s", got.console)
		}
	})
}

func TestLimitGrowsForASlowStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := run(t.Context(), Step{Name: "slow", Limit: 10 * time.Second, Run: func(ctx context.Context) error {
			return Sleep(ctx, 30*time.Second)
		}})
		if got.err != nil || !strings.Contains(got.console, "attempt 2 failed: it did not finish in 20s") || strings.Contains(got.console, "attempt 3") {
			t.Errorf("got %v and\n%s", got.err, got.console)
		}
	})
}

func TestUndoneWorkIsDoneAgain(t *testing.T) {
	for _, complaint := range []error{Fail("the file is gone", ""), Wait("the file", "")} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var writes int
			var there bool
			write := Step{Name: "write", Limit: time.Minute, Done: func() bool { return there }, Run: func(context.Context) error {
				writes, there = writes+1, true
				return nil
			}}
			use := Step{Name: "use", Limit: time.Minute, Run: func(context.Context) error {
				if there = writes > 1; there {
					return nil
				}
				return complaint
			}}
			if got := run(ctx, write, use); got.err != nil || writes != 2 {
				t.Errorf("%v: got %v after %d writes", complaint, got.err, writes)
			}
		})
	}
}
