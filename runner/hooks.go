package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/plan"
)

// failureHooks are the user's scripts for when the runner stalls or stops.
type failureHooks struct {
	hooks    []plan.Hook
	journal  *journal.Journal
	log      *slog.Logger
	redactor redact.Redactor
	ran      bool
}

func (f *failureHooks) runOnce(ctx context.Context, status engine.Status) {
	if len(f.hooks) == 0 || f.ran || f.journal.State().FailureHook {
		return
	}
	// It is recorded first, since a hook may well reboot the machine. If the disk is
	// what failed, the hooks matter more than the record.
	f.ran = true
	_ = f.journal.Update(func(s *journal.State) { s.FailureHook = true })

	ctx = console.WithStep(ctx, "on-failure")
	for i, hook := range f.hooks {
		outcome := "succeeded"
		if err := f.run(ctx, hook, status); err != nil {
			outcome = "failed: " + err.Error()
		}
		f.log.InfoContext(ctx, fmt.Sprintf("hook %d %s", i+1, outcome))
	}
}

// run keeps the script's text and output off the console: either may hold secrets
// of the user's that the runner cannot recognise.
func (f *failureHooks) run(ctx context.Context, hook plan.Hook, status engine.Status) error {
	text := func(s string) string { return strings.ReplaceAll(f.redactor.Redact(s), "\x00", "") }
	_, err := command.Script(hook.Run,
		"JOINERY_STATE="+string(status.State),
		"JOINERY_STEP="+status.Step,
		"JOINERY_CAUSE="+text(status.Message),
		"JOINERY_ADVICE="+text(status.Advice),
	).RunFor(ctx, time.Duration(hook.Timeout))
	return errors.Unwrap(err)
}
