package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/host"
)

// wait follows the runner until it is done or has stopped. A stalled one may still finish.
func (c cli) wait(ctx context.Context, timeout time.Duration) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	// It would otherwise wait for a runner that waits for cloud-init.
	if host.UnderCloudInit() {
		if err := atomicfile.Ensure(c.files.waiter, []byte("\n"), 0o644); err != nil {
			return err
		}
	}

	var last engine.Status
	for {
		status, err := c.files.readStatus()
		if err != nil {
			return err
		}
		if status.State == engine.StateDone {
			_, err := fmt.Fprintln(c.stdout, describe(status))
			return err
		}
		if status != last {
			fmt.Fprintln(c.stderr, describe(status))
			last = status
		}
		if status.State == engine.StateStopped {
			return errReported
		}
		if engine.Sleep(ctx, 250*time.Millisecond) != nil {
			return fmt.Errorf("not done after %s; the runner goes on trying", timeout)
		}
	}
}
