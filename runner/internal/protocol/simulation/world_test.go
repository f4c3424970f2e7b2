package simulation

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
)

// world is everything outside the runners. Its mutex is never held across a sleep.
type world struct {
	sync.Mutex
	seed     uint64
	sabotage sabotage
	began    time.Time
	// faultRate is the chance of each kind of fault at each effect, until calm.
	faultRate float64
	calm      time.Time
	// shrinking is a cluster whose machines leave. None is replaced meanwhile.
	shrinking bool
	// externalEtcd always has a quorum, and no member of these machines.
	externalEtcd bool
	running      sync.WaitGroup

	machines []*machine
	members  []*member
	nextID   int
	// lease is nil until the founder has published it.
	lease *kube.Lease
	nodes map[string]bool

	// excused is set when a rebuilt founder could not have known of the cluster.
	excused    bool
	violations []string
	seen       map[string]bool
	trace      []string
}

// sabotage takes one safeguard away, to show that the invariants depend on it.
type sabotage int

const (
	intact sabotage = iota
	// noGate shows every member to the runner as healthy.
	noGate
	// noCondemning loses the lock's record of removals under way.
	noCondemning
)

type member struct {
	etcd.Member
	machine *machine
	// doubted is set once there has been a reason to think it dead or stuck.
	doubted bool
	// posthumous is set if its machine was already gone when the add arrived.
	posthumous bool
}

func (w *world) logf(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf("%9.3f ", time.Since(w.began).Seconds())+fmt.Sprintf(format, args...))
}

func (w *world) violate(format string, args ...any) {
	w.logf("VIOLATION: "+format, args...)
	w.violations = append(w.violations, fmt.Sprintf(format, args...))
}

func (w *world) member(match func(*member) bool) *member {
	if i := slices.IndexFunc(w.members, match); i >= 0 {
		return w.members[i]
	}
	return nil
}

func (w *world) byID(id string) *member {
	return w.member(func(m *member) bool { return m.ID == id })
}

func (w *world) at(address string) *member {
	return w.member(func(m *member) bool { return m.PeerURLs[0] == etcd.PeerURL(address) })
}

func (w *world) add(m *machine, learner bool) *member {
	w.nextID++
	added := &member{Member: etcd.Member{ID: strconv.Itoa(w.nextID), PeerURLs: []string{etcd.PeerURL(m.address)}, Learner: learner}, machine: m}
	added.posthumous = m.destroyed
	w.members = append(w.members, added)
	w.logf("etcd: added %s for %s", added.ID, m)
	return added
}

// up reports whether the member's process runs and can reach the others.
func (m *member) up() bool {
	return m.machine.connected() && m.machine.manifest && m.machine.data == m.ID
}

func (w *world) voters() (all, up int) {
	for _, m := range w.members {
		if !m.Learner {
			all++
			if m.up() {
				up++
			}
		}
	}
	return all, up
}

func (w *world) quorum() bool {
	all, up := w.voters()
	return up > all/2 || w.externalEtcd
}

// settle lets kubelets and etcd do what they do by themselves.
func (w *world) settle() {
	for _, m := range w.machines {
		if !m.connected() {
			continue
		}
		if m.process != nil && !m.done && !m.leaving {
			m.heartbeat = time.Since(w.began) / (10 * time.Second)
		}
		own := w.at(m.address)
		if own == nil || !m.manifest || time.Now().Before(m.etcdStarts) {
			continue
		}
		if m.data == "" && !own.Started() {
			m.data, own.machine = own.ID, m
		}
		if own.up() && w.quorum() {
			own.Name = m.name
		}
	}
}

// doubt notes a fault on the machine behind a member.
func (w *world) doubt(m *machine) {
	if own := w.at(m.address); own != nil {
		own.doubted = true
	}
}

// remove holds the invariant that matters most.
func (w *world) remove(id string) {
	gone := w.byID(id)
	if gone == nil {
		return
	}
	w.logf("etcd: removed %s of %s", id, gone.machine)
	switch {
	case gone.machine.leaving:
	case gone.Learner:
		w.seen["a learner was removed"] = true
	case gone.machine.destroyed:
		w.seen["a replaced voter was removed"] = true
	case gone.machine.done:
		w.violate("the voter of a finished machine was removed: %s", gone.machine)
	case !gone.doubted:
		w.violate("a healthy voter was removed: %s", gone.machine)
	case gone.up():
		w.seen["a removal lost the race with a promotion or a reboot"] = true
	}
	w.members = slices.DeleteFunc(w.members, func(m *member) bool { return m == gone })
}

// check compares the end with what was asked for.
func (w *world) check() {
	var want int
	for _, m := range w.machines {
		if m.destroyed {
			continue
		}
		want++
		if own := w.at(m.address); !m.done || own == nil || own.Learner || !own.up() {
			w.violate("it did not finish as a voter: %s", m)
		}
	}
	// Only a joiner removes learners, so one whose add outlived its machine and every joiner stays.
	if late := w.member(func(m *member) bool { return m.posthumous && m.Learner }); late != nil {
		want++
	}
	if len(w.members) != want {
		w.violate("etcd ended with %d members, not %d", len(w.members), want)
	}
}
