// Package console prints events the way a person reads a serial console: one
// line each, with no secret in it.
package console

import (
	"context"
	"io"
	"log/slog"
	"strings"

	"github.com/joinery/joinery/internal/secrets/redact"
)

type stepKey struct{}

// WithStep makes events that are logged with the returned context carry a step's name.
func WithStep(ctx context.Context, step string) context.Context {
	return context.WithValue(ctx, stepKey{}, step)
}

// New returns a logger that writes "joinery: STEP: MESSAGE" lines to w.
func New(w io.Writer, redactor redact.Redactor) *slog.Logger {
	return slog.New(handler{w: w, redactor: redactor})
}

type handler struct {
	w        io.Writer
	redactor redact.Redactor
	attrs    string
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	line := "joinery: "
	if step, ok := ctx.Value(stepKey{}).(string); ok {
		line += step + ": "
	}
	if record.Level >= slog.LevelWarn {
		line += "warning: "
	}
	line += record.Message + h.attrs
	record.Attrs(func(attr slog.Attr) bool {
		line += " " + attr.String()
		return true
	})
	_, err := io.WriteString(h.w, strings.Join(strings.Fields(h.redactor.Redact(line)), " ")+"\n")
	return err
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		h.attrs += " " + attr.String()
	}
	return h
}

func (h handler) WithGroup(string) slog.Handler { return h }
