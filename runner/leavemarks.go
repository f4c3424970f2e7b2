package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/internal/leave"
	"github.com/joinery/joinery/runner/plan"
)

// cloud-init delivers the plan and starts the service on every boot. The files
// leaving, left and bar keep that from undoing a leave.

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// hasLeft reports whether the machine has left, and has been given no other plan since.
func (f files) hasLeft() bool {
	left, err := os.ReadFile(f.left)
	if err != nil {
		return false
	}
	data, err := os.ReadFile(f.plan)
	return errors.Is(err, fs.ErrNotExist) || err == nil && digest(data) == strings.TrimSpace(string(left))
}

func (f files) leaveStatus() (status engine.Status, ok bool) {
	status = engine.Status{State: engine.StateStopped, Step: "leave"}
	switch {
	case exists(f.leaving):
		status.Message, status.Advice = "this machine has begun to leave its cluster", "if that is not under way, finish it with `joinery-runner leave`"
	case f.hasLeft():
		status.Message, status.Advice = "this machine has left its cluster", "to join again, run `joinery apply`, or remove "+f.left+" and reboot"
	default:
		return status, false
	}
	return status, true
}

// runUnlessLeft is what the unit runs.
func (c cli) runUnlessLeft(ctx context.Context) error {
	status, ok := c.files.leaveStatus()
	if !ok {
		_ = os.Remove(c.files.left) // another plan's, if any
		return c.run(ctx)
	}
	console.New(c.stderr, redact.Redactor{}).Info("leave: stopped: " + status.Message + "; " + status.Advice)
	if !exists(c.files.leaving) {
		if err := leave.Remove(c.files.plan, c.files.endpoint); err != nil {
			return err
		}
	}
	return errReported
}

// markLeft is the last thing that needs the plan. p is nil if that cannot be parsed.
func (f files) markLeft(p *plan.Plan) error {
	data, err := os.ReadFile(f.plan)
	if err != nil {
		return err
	}
	if p != nil {
		bar := digest([]byte(p.Secrets.CA.Cert)) + " " + time.Now().UTC().Format(time.RFC3339) + "\n"
		if err := atomicfile.Ensure(f.bar, []byte(bar), 0o644); err != nil {
			return err
		}
	}
	return atomicfile.Ensure(f.left, []byte(digest(data)+"\n"), 0o644)
}

// forget removes the rest, once the machine [files.hasLeft].
func (f files) forget() error {
	return leave.Remove(f.grant, f.journal, f.endpoint, f.plan, f.status, f.done, f.leaving)
}

// applyBar closes the founding window of a cluster that this machine has left.
func (f files) applyBar(p *plan.Plan) error {
	bar, err := os.ReadFile(f.bar)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if since, ok := strings.CutPrefix(strings.TrimSpace(string(bar)), digest([]byte(p.Secrets.CA.Cert))+" "); ok {
		left, _ := time.Parse(time.RFC3339, since) // the zero time closes it too
		// Now is among them for a clock that has been set back.
		p.FoundUntil = slices.MinFunc([]time.Time{p.FoundUntil, left, time.Now()}, time.Time.Compare)
	}
	return err
}
