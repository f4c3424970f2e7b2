package membership

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
)

// ErrLastServer is the refusal to stop the only API server of a cluster whose etcd is external.
var ErrLastServer = event.LastControlPlane.Stop("no other API server answers, so this is the last control plane",
	"bring another up first, or pass --destroy-cluster")

// APIServers are the control planes of a cluster whose etcd is external.
type APIServers interface {
	// Servers reports whether this machine's API server is up, and returns the addresses of the others that are.
	Servers(ctx context.Context) (own bool, others []string)
	// Retire takes this machine's out of service.
	Retire(ctx context.Context) error
}

// RetireServer lets the control plane at address go if another will stay. A holder that is paused may
// stop its server long after it has lost the lock, so it condemns its address first, as a member would its ID.
func RetireServer(ctx context.Context, l *lock.Lock, address string, servers APIServers, log *slog.Logger) error {
	state, err := l.Await(ctx)
	if err != nil {
		return err
	}
	return l.Do(ctx, state, log, func(ctx context.Context, hold *lock.Hold, condemned []string) error {
		own, others := servers.Servers(ctx)
		staying := slices.DeleteFunc(slices.Clone(others), func(other string) bool { return slices.Contains(condemned, other) })
		if own && len(staying) == 0 {
			refusal := ErrLastServer
			if len(others) > 0 {
				refusal = event.Fail("NoOtherAPIServer", "the control plane at "+others[0]+" is on its way out", "let `joinery-runner leave` finish there first")
			}
			return cmp.Or(hold.Forget(ctx, address), refusal)
		}
		if err := hold.Condemn(ctx, address, others); err != nil {
			return err
		}
		if err := servers.Retire(ctx); err != nil {
			return err
		}
		return hold.Forget(ctx, address)
	})
}
