//go:build e2e && linux

package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/joinery/joinery/test/internal/lab"
)

const (
	lockName      = "joinery-join"
	tookLock      = "joinery: join-etcd: took the lock"
	releasingLock = "joinery: join-etcd: releasing the lock"
)

// hold is a time in which a runner believed that it had the lock.
type hold struct {
	machine  string
	from, to time.Time
}

// assertLockExclusive checks, by the runners' account and by the Lease's, that
// every joiner held the lock and that no two held it together. It does not
// allow for a takeover.
func (c *cluster) assertLockExclusive() {
	c.t.Helper()
	var all []hold
	founders := max(c.spec.Founders, 1)
	for i, m := range c.controlPlanes() {
		journal, err := m.Journal(c.ctx, "joinery.service")
		c.must(err)
		holds := holdsIn(m.Name, journal)
		if i >= founders && len(holds) == 0 {
			c.t.Errorf("%s joined without taking the lock", m.Name)
		}
		all = append(all, holds...)
	}
	for _, pair := range overlaps(all) {
		c.t.Errorf("two held the lock at once: %v and %v", pair[0], pair[1])
	}

	var history []coordinationv1.Lease
	c.await(patience, func(ctx context.Context) (err error) {
		history, err = c.LeaseHistory(ctx, "kube-system", lockName)
		return err
	})
	var previous string
	var names []string
	for _, lease := range history {
		var holder string
		if lease.Spec.HolderIdentity != nil {
			holder = *lease.Spec.HolderIdentity
		}
		if holder != "" && holder != previous {
			names = append(names, lease.Annotations["joinery.io/holder-name"])
			if previous != "" {
				c.t.Errorf("the Lease went straight from one holder to the next: %q", names)
			}
		}
		previous = holder
	}
	if previous != "" {
		c.t.Errorf("the Lease is still held by %s", names[len(names)-1])
	}
	for _, m := range c.controlPlanes()[founders:] {
		if !slices.Contains(names, m.Hostname) {
			c.t.Errorf("%s is not among the Lease's holders, %q", m.Hostname, names)
		}
	}
	c.t.Logf("the lock's holders, in order: %q", names)
}

// holdsIn reads a runner's journal. A hold that is never released lasts until the last line of its boot.
func holdsIn(machine string, journal []lab.Line) []hold {
	var holds []hold
	var holding bool
	var bootID string
	for _, line := range journal {
		if line.BootID != bootID {
			bootID, holding = line.BootID, false
		}
		if !holding && strings.Contains(line.Text, tookLock) {
			holds, holding = append(holds, hold{machine: machine, from: line.Time}), true
		}
		if holding {
			holds[len(holds)-1].to = line.Time
			holding = !strings.Contains(line.Text, releasingLock)
		}
	}
	return holds
}

func overlaps(holds []hold) [][2]hold {
	var pairs [][2]hold
	for i, a := range holds {
		for _, b := range holds[:i] {
			if a.from.Before(b.to) && b.from.Before(a.to) {
				pairs = append(pairs, [2]hold{b, a})
			}
		}
	}
	return pairs
}

func (h hold) String() string {
	const layout = "15:04:05.000"
	return h.machine + " from " + h.from.Format(layout) + " to " + h.to.Format(layout)
}

func TestOverlappingHoldsAreFound(t *testing.T) {
	at := func(second int64, boot, text string) lab.Line {
		return lab.Line{Time: time.Unix(second, 0), BootID: boot, Text: text}
	}
	other := holdsIn("cp2", []lab.Line{at(10, "a", tookLock), at(20, "a", releasingLock), at(40, "a", "done")})
	for name, test := range map[string]struct {
		journal []lab.Line
		want    int
	}{
		"after":           {[]lab.Line{at(21, "b", tookLock), at(30, "b", releasingLock)}, 0},
		"across the end":  {[]lab.Line{at(19, "b", tookLock), at(30, "b", releasingLock)}, 1},
		"never released":  {[]lab.Line{at(5, "b", tookLock), at(30, "b", "done")}, 1},
		"ended by reboot": {[]lab.Line{at(5, "b", tookLock), at(30, "c", "done")}, 0},
	} {
		if got := overlaps(append(holdsIn("cp3", test.journal), other...)); len(got) != test.want {
			t.Errorf("%s: found %v, want %d overlaps", name, got, test.want)
		}
	}
}
