package membership

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
	"github.com/joinery/joinery/runner/internal/protocol/steady"
)

// Etcd is the cluster's etcd.
type Etcd interface {
	Members(ctx context.Context) ([]etcd.Member, error)
	Probe(ctx context.Context, m etcd.Member) etcd.Health
	AddLearner(ctx context.Context, peerURL string) (etcd.Member, error)
	Remove(ctx context.Context, m etcd.Member) error
}

// Machine is the machine that joins.
type Machine interface {
	Disk() (Disk, error)
	// Adopt journals that whatever etcd writes here from now on is that member's.
	Adopt(memberID string) error
	// CountCallers returns how many machines, up to want, connect to the peer port before ctx ends.
	CountCallers(ctx context.Context, want int) (int, error)
	// Start runs this machine's member and promotes it.
	Start(ctx context.Context) error
	// SetAside stops this machine's member and moves its data out of the way.
	SetAside(ctx context.Context) error
	// Presence asks Kubernetes about the machine of the given name.
	Presence(ctx context.Context, name string) (Presence, error)
}

// Joiner joins one machine. It keeps clocks between attempts, and nothing that
// would matter if it were lost.
type Joiner struct {
	Name    string
	PeerURL string
	// RemoveDeadAfter, if set, allows the removal of any voter that has been dead that long.
	RemoveDeadAfter time.Duration

	Lock    *lock.Lock
	Etcd    Etcd
	Machine Machine
	Log     *slog.Logger

	// leaving makes this the eyes and hands of a [Leaver].
	leaving  bool
	silences map[string]*steady.Watch
	// overruns counts the holds that ran into their cap.
	overruns int
	// setbacks counts the failures that were this machine's own, and rest keeps it
	// out of the queue after one.
	setbacks int
	rest     time.Time
	restFor  error
}

// Attempt makes at most one change to etcd. It returns nil once this machine was
// seen, under the lock, as a healthy voter that nobody has set out to remove.
func (j *Joiner) Attempt(ctx context.Context) error {
	state, err := j.lookAtLock(ctx)
	if err != nil {
		return err
	}

	d := decision{err: j.restFor}
	if !time.Now().Before(j.rest) {
		_, d = j.consider(ctx, state.Condemned, false)
	}
	if d.action != refrain && d.action != setAside {
		return j.hold(ctx, state, j.work)
	}
	if err := j.dropLock(ctx, state); err != nil {
		return err
	}
	if d.action == refrain {
		return d.err
	}
	j.Log.InfoContext(ctx, "this machine's etcd member was removed; moving its data aside")
	if err := j.Machine.SetAside(ctx); err != nil {
		return err
	}
	return errLookAgain
}

// lookAtLock returns the lock if this machine may take it.
func (j *Joiner) lookAtLock(ctx context.Context) (lock.State, error) {
	state, err := j.Lock.Look(ctx)
	if err != nil {
		j.silences = nil
	} else if state.Busy {
		err = engine.Wait("the lock, held by "+state.HolderName, "it is taken over once its holder has been silent for 30s")
	}
	return state, err
}

// dropLock releases a lock that is left from a crash or an outage: nobody waits while holding it.
func (j *Joiner) dropLock(ctx context.Context, state lock.State) error {
	if !state.Mine {
		return nil
	}
	j.Log.InfoContext(ctx, "releasing the lock")
	if err := j.Lock.Release(ctx); !errors.Is(err, lock.ErrLost) {
		return err
	}
	return nil
}

// Standing is what Confirm finds.
type Standing int

// The standings.
const (
	// Unsure is a voter that is not healthy just now, or a look that failed.
	Unsure Standing = iota
	// Voting is a healthy voter that nobody has set out to remove.
	Voting
	// Out has to pass the lock and the gate again.
	Out
)

// Confirm is the last look before a machine reports done. Its Node must exist by
// then: a remover looks again after it condemns, so either it sees that Node or
// this sees its record.
func (j *Joiner) Confirm(ctx context.Context) (Standing, error) {
	// The record of a member is dropped once it is gone, so the lock is read first.
	state, err := j.Lock.Look(ctx)
	if err != nil {
		return Unsure, err
	}
	members, err := j.members(ctx)
	if err != nil {
		return Unsure, err
	}
	disk, err := j.Machine.Disk()
	if err != nil {
		return Unsure, err
	}
	mine := slices.IndexFunc(members, func(m etcd.Member) bool {
		// A founder's member was never adopted.
		return m.ID == disk.MemberID || disk.MemberID == "" && slices.Contains(m.PeerURLs, j.PeerURL)
	})
	switch {
	case mine < 0 || members[mine].Learner || slices.Contains(state.Condemned, members[mine].ID):
		return Out, engine.Fail("this machine's etcd member has been removed, or is about to be", "")
	case !j.Etcd.Probe(ctx, members[mine]).Healthy:
		return Unsure, errOwnUnhealthy
	default:
		return Voting, nil
	}
}
