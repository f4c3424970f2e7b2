package foundingsim

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
)

// world is everything outside the runners. Its mutex is never held across a sleep.
type world struct {
	sync.Mutex
	options
	seed    uint64
	began   time.Time
	running sync.WaitGroup
	// faultRate is the chance of a fault at each write to a disk, and lossRate that of losing a message. Both end at calm.
	faultRate, lossRate float64
	calm                time.Time
	over                bool

	// listed is empty in the mode first.
	listed       []string
	machines     []*machine
	clusters     map[string]*cluster
	balancer     balancer
	windowClosed bool
	// serving is the cluster that has served most recently.
	serving *cluster

	violations []string
	seen       map[string]bool
	trace      []string
}

type options struct {
	together bool
	sabotage sabotage
	// beyondLimits also deals the faults that the manual says cannot be survived.
	beyondLimits bool
}

// sabotage takes a safeguard away, to show that the invariant depends on it.
type sabotage int

const (
	intact sabotage = iota
	// released decides once, from a silent endpoint, as the first release did.
	released
	// blindToData takes a machine that has built something for a silent one.
	blindToData
)

// cluster is one etcd.
type cluster struct {
	record  journal.Record
	members []journal.Member
	// finished is set once any of its machines is done, and superseded once another cluster has served after it.
	published, finished, superseded bool
}

type machine struct {
	journal.Member
	mayFound bool
	disk
	on, wiped bool
	// protected is spared all faults.
	protected bool
	// open lets the API server run. A reboot clears it on a lone founder that is not done.
	open                  bool
	pausedUntil, cutUntil time.Time
	probes                int
	process               *process
}

type disk struct {
	vote         journal.Vote
	decision     journal.Decision
	built        *cluster
	sawOwn, done bool
}

func (m *machine) String() string { return m.Name + "#" + m.ID }
func (m *machine) alone() bool    { return m.decision == journal.Found && !m.vote.Chosen }
func (m *machine) awake() bool    { return m.on && !time.Now().Before(m.pausedUntil) }

// cut is true of the machines on the far side of a partition, away from the balancer.
func (m *machine) cut() bool { return time.Now().Before(m.cutUntil) }

func (m *machine) reaches(other *machine) bool {
	return other != nil && other.awake() && m.cut() == other.cut()
}

func (w *world) logf(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf("%9.3f ", time.Since(w.began).Seconds())+fmt.Sprintf(format, args...))
}

func (w *world) violate(format string, args ...any) {
	w.logf("VIOLATION: "+format, args...)
	w.violations = append(w.violations, fmt.Sprintf(format, args...))
}

func (w *world) count(match func(*machine) bool) (count int) {
	for _, m := range w.machines {
		if !m.wiped && match(m) {
			count++
		}
	}
	return count
}

func (w *world) at(address string) *machine {
	if i := slices.IndexFunc(w.machines, func(m *machine) bool { return !m.wiped && m.Address == address }); i >= 0 {
		return w.machines[i]
	}
	return nil
}

func (w *world) hasQuorum(m *machine) bool {
	return m.awake() && m.built != nil && w.count(func(other *machine) bool { return other.built == m.built && m.reaches(other) }) > len(m.built.members)/2
}

func (w *world) serves(m *machine) bool { return m.open && w.hasQuorum(m) }

func (c *cluster) etcd() founding.Etcd {
	seen := founding.Etcd{ClusterID: c.record.Token, Voters: len(c.members)}
	for _, m := range c.members {
		token := c.record.Token
		if !c.record.Has(m) {
			token = m.ID // a joiner's ID comes from no record
		}
		seen.MemberIDs = append(seen.MemberIDs, etcd.FounderID(etcd.PeerURL(m.Address), token))
	}
	return seen
}

// checkInvariant wants at most one cluster ever to serve. The one exception is what a
// lone founder began and died in: a stand-in may replace that, and it must never serve again.
func (w *world) checkInvariant() {
	for _, m := range w.machines {
		if m.built == w.serving || !w.serves(m) {
			continue
		}
		switch earlier := w.serving; {
		case earlier == nil:
		case m.built.superseded:
			w.violate("a founder came back and served beside its stand-in: %s", m)
		case w.together || earlier.finished || len(earlier.members) > 1 || w.count(func(o *machine) bool { return o.built == earlier && w.serves(o) }) > 0:
			w.violate("a second cluster served: %s", m)
		default:
			earlier.superseded = true
		}
		w.serving = m.built
	}
}

// balancer checks every machine once a second, and uses one that has passed twice.
type balancer struct {
	downUntil time.Time
	passes    map[*machine]int
}

func (w *world) checkBackends() {
	for _, m := range w.machines {
		reached := !time.Now().Before(w.balancer.downUntil) && m.awake() && !m.cut()
		if reached {
			m.probes++
		}
		if w.balancer.passes[m]++; !reached || !w.serves(m) {
			w.balancer.passes[m] = 0
		}
	}
}

// backend returns the machine that a connection from m reaches through the endpoint, if any.
func (w *world) backend(m *machine, turn int) *machine {
	healthy := slices.DeleteFunc(slices.Clone(w.machines), func(b *machine) bool { return w.balancer.passes[b] < 2 })
	if len(healthy) == 0 || m.cut() || time.Now().Before(w.balancer.downUntil) {
		return nil
	}
	return healthy[turn%len(healthy)]
}
