package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/engine/console"
)

const (
	// adviseAfter keeps advice off the console during the waits of an ordinary boot.
	adviseAfter = 10 * time.Second
	repeatEvery = time.Minute
)

// setback tells of an attempt that is to be made again, and returns the pause before that.
func (e *Engine) setback(ctx context.Context, t *task, err *event.Error) (pause time.Duration) {
	say := func(kind, text string) { console.Say(ctx, e.Log, text, console.Tag{Kind: kind, Reason: err.Reason}) }
	if err.Kind == event.Waiting {
		pause = e.jitter(pollDelay(time.Since(t.started), t.Poll, e.stalled))
		if line, due := t.waits.line(err); due {
			say("waiting", line)
		}
	} else {
		t.failures++
		pause = e.jitter(backOff(t.failures, e.stalled))
		say("failed", fmt.Sprintf("attempt %d failed: %s; retrying in %.1fs", t.failures, err.Message, pause.Seconds()))
		if err.Advice != "" && t.failures%10 == 2 {
			say("advice", "if this goes on: "+err.Advice)
		}
	}
	if !e.stalled && e.Deadline > 0 && time.Since(e.began) > e.Deadline {
		e.stalled = true
		say("stalled", "stalled: "+err.Text())
	}
	e.tell(ctx, t, err.Event)
	return pause
}

func (e *Engine) tell(ctx context.Context, t *task, news event.Event) {
	if news.State, news.Step = event.Running, t.Name; e.stalled {
		news.State = event.Stalled
	}
	if news != e.latest {
		e.latest = news
		e.Report(ctx, news)
	}
}

// waitLog decides which looks at a wait are worth a line on the console.
type waitLog map[string]*wait

type wait struct{ first, due time.Time }

func (l waitLog) line(w *event.Error) (line string, due bool) {
	now := time.Now()
	seen := l[w.Message]
	switch {
	case seen == nil && w.Urgent:
		l[w.Message] = &wait{first: now, due: now.Add(repeatEvery)}
		return w.Text(), true
	case seen == nil:
		l[w.Message] = &wait{first: now, due: now.Add(adviseAfter)}
		return w.Message, true
	case now.Before(seen.due):
		return "", false
	default:
		seen.due = now.Add(repeatEvery)
		return event.Event{Message: fmt.Sprintf("%s for %s", w.Message, now.Sub(seen.first).Round(time.Second)), Advice: w.Advice}.Text(), true
	}
}
