package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/internal/engine"
)

// wait follows the runner until it is done or has stopped. A stalled one may still finish.
func (c cli) wait(ctx context.Context, timeout time.Duration) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	// It would otherwise wait for a runner that waits for cloud-init.
	if c.host.UnderCloudInit() {
		if err := c.host.Write(nodefile.Waiter, "\n", 0o644); err != nil {
			return err
		}
	}

	var last event.Event
	for {
		status, err := c.readStatus()
		if err != nil {
			return err
		}
		if status.State == event.Done {
			_, err := fmt.Fprintln(c.stdout, describe(status))
			return err
		}
		if status != last {
			fmt.Fprintln(c.stderr, describe(status))
			last = status
		}
		if status.State == event.Stopped {
			return errReported
		}
		if engine.Sleep(ctx, 250*time.Millisecond) != nil {
			return fmt.Errorf("not done after %s; the runner goes on trying", timeout)
		}
	}
}
