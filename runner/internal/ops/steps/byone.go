package steps

import (
	"context"

	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
)

// ByOne makes an attempt at work that the cluster needs once. Whichever control plane
// gets the founding lock does it. The others wait, and carry on if that one dies.
func ByOne(c ops.Context, done func(context.Context) (bool, error), work func(context.Context) error) func(context.Context) error {
	founding := c.Cluster.FoundingLock()
	return func(ctx context.Context) error {
		if done, err := done(ctx); done || err != nil {
			return err
		}
		seen, err := founding.Await(ctx)
		if err != nil {
			return err
		}
		return founding.Do(ctx, seen, c.Host.Log, func(held context.Context, _ *lock.Hold, _ []string) error {
			if done, err := done(held); done || err != nil {
				return err
			}
			return work(held)
		})
	}
}
