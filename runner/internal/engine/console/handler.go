// Package console prints news the way a person reads a serial console: one
// line each, with no secret in it.
package console

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/secrets/redact"
)

type (
	stepKey struct{}
	tagKey  struct{}
)

// WithStep makes what is logged with the returned context carry a step's name.
func WithStep(ctx context.Context, step string) context.Context {
	return context.WithValue(ctx, stepKey{}, step)
}

// Tag marks the line of an event, so that `joinery explain` need not read its words.
type Tag struct {
	Kind   string
	Reason event.Reason
}

// Say logs the line of an event.
func Say(ctx context.Context, log *slog.Logger, text string, tag Tag) {
	log.InfoContext(context.WithValue(ctx, tagKey{}, tag), text)
}

// New returns a logger that writes "joinery: STEP: MESSAGE [KIND:REASON]" lines to w.
func New(w io.Writer, redactor redact.Redactor) *slog.Logger {
	return slog.New(handler(func(step, text string, tag Tag) {
		if text = strings.Join(strings.Fields(redactor.Redact(text)), " "); step != "" {
			text = step + ": " + text
		}
		if tag.Reason != "" {
			text += fmt.Sprintf(" [%s:%s]", tag.Kind, tag.Reason)
		}
		fmt.Fprintln(w, "joinery: "+text)
	}))
}

// Events returns a logger that makes events of the news that has none of its own.
func Events(report func(event.Event)) *slog.Logger {
	return slog.New(handler(func(step, text string, tag Tag) {
		if tag == (Tag{}) {
			report(event.Event{State: event.Running, Step: step, Message: text})
		}
	}))
}

// handler takes no attributes: the runner's news are whole sentences.
type handler func(step, text string, tag Tag)

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }
func (h handler) WithAttrs([]slog.Attr) slog.Handler               { return h }
func (h handler) WithGroup(string) slog.Handler                    { return h }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	step, _ := ctx.Value(stepKey{}).(string)
	tag, _ := ctx.Value(tagKey{}).(Tag)
	if record.Level >= slog.LevelWarn {
		record.Message = "warning: " + record.Message
	}
	h(step, record.Message, tag)
	return nil
}
