package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine/console"
)

type outcome struct {
	err     error
	console string
	events  []event.Event
}

func run(ctx context.Context, steps ...Step) (o outcome) {
	var out strings.Builder
	e := Engine{
		Deadline: 5 * time.Minute,
		Log:      console.New(&out, redact.Redactor{}),
		Report:   func(_ context.Context, news event.Event) { o.events = append(o.events, news) },
		Random:   func() float64 { return 0.5 },
	}
	o.err = e.Run(ctx, steps...)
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
		busy := event.Fail("Busy", "it is busy", "look at it")
		got := run(t.Context(), script("first"), skipped, script("second", busy, busy, busy, busy, busy))
		want := `joinery: first: started
joinery: second: started
joinery: second: attempt 1 failed: it is busy; retrying in 0.5s [failed:Busy]
joinery: second: attempt 2 failed: it is busy; retrying in 1.0s [failed:Busy]
joinery: second: if this goes on: look at it [advice:Busy]
joinery: second: attempt 3 failed: it is busy; retrying in 2.0s [failed:Busy]
joinery: second: attempt 4 failed: it is busy; retrying in 4.0s [failed:Busy]
joinery: second: attempt 5 failed: it is busy; retrying in 4.0s [failed:Busy]
`
		if got.err != nil || got.console != want {
			t.Errorf("got %v and\n%s", got.err, got.console)
		}
	})
}

func TestTextNeverStops(t *testing.T) {
	for _, text := range []string{
		"something that nobody has seen",
		"host must be a valid IP address or a valid RFC-1123 DNS subdomain",
		`admission webhook "labels.example.com" denied the request: metadata.labels.team: Required value`,
		"error execution phase preflight: couldn't validate the identity of the API Server: failed to verify JWS signature of received cluster info object, can't trust this API Server",
	} {
		synctest.Test(t, func(t *testing.T) {
			got := run(t.Context(), script("step", errors.New(text)))
			if last := got.events[len(got.events)-1]; got.err != nil || last.State != event.Running || last.Kind != event.Failed || last.Reason == "" || last.Advice == "" {
				t.Errorf("%q: got %v after %+v", text, got.err, last)
			}
		})
	}
}

func TestWhatEndsAnOperation(t *testing.T) {
	stop, never := event.NameTaken.Stop("a twin", "rename it"), script("later", event.Left.Stop("it went on", ""))
	endless := Step{Name: "step", Patience: time.Minute, Run: func(context.Context) error { return event.Wait("Late", "the bus", "walk") }}
	excused := endless
	excused.Otherwise = func(context.Context, error) error { return nil }
	for want, step := range map[event.Event]Step{
		{State: event.Stopped, Step: "step", Kind: event.Failed, Reason: "NameTaken", Message: "a twin", Advice: "rename it"}:                         script("step", stop),
		{State: event.Stopped, Step: "step", Kind: event.Waiting, Reason: "Late", Message: "gave up after 1m0s: waiting for the bus", Advice: "walk"}: endless,
		{State: event.Stopped, Step: "later", Kind: event.Failed, Reason: "Left", Message: "it went on"}:                                              excused,
		event.Of(ErrMoot): script("step", ErrMoot),
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := event.Of(run(t.Context(), step, never).err); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestOnceIsNotGoneBackTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs int
		once := Step{Name: "once", Once: true, Done: func() bool { return false }, Run: func(context.Context) error { runs++; return nil }}
		if got := run(t.Context(), once, script("next", errors.New("no"))); got.err != nil || runs != 1 {
			t.Errorf("got %v after %d runs", got.err, runs)
		}
	})
}

func TestLongWaitStallsOnceAndStillFinishes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, looks := time.Now(), 0
		got := run(t.Context(), Step{Name: "step", Limit: time.Minute, Run: func(context.Context) error {
			if time.Since(began) > 10*time.Minute {
				looks++
			}
			if time.Since(began) < 20*time.Minute {
				return event.Wait("Late", "the bus", "walk")
			}
			return nil
		}})
		waiting := event.Event{State: event.Running, Step: "step", Kind: event.Waiting, Reason: "Late", Message: "waiting for the bus", Advice: "walk"}
		stalled := waiting
		stalled.State = event.Stalled
		if got.err != nil || !slices.Equal(got.events[1:], []event.Event{waiting, stalled}) || strings.Count(got.console, "[stalled:Late]") != 1 {
			t.Errorf("got %v through %v", got.err, got.events)
		}
		if lines := strings.Count(got.console, "\n"); looks > 65 || lines > 25 {
			t.Errorf("%d looks in the last ten minutes, and %d lines", looks, lines)
		}
		if !strings.Contains(got.console, "step: waiting for the bus [waiting:Late]\njoinery: step: waiting for the bus for 10s; walk [waiting:Late]\n") {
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
	for _, complaint := range []error{event.Fail("Gone", "the file is gone", ""), event.Wait("Gone", "the file", "")} {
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
