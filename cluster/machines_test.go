package cluster

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
)

// A machine that loses its journal writes under a new ID, and its older record stays behind.
func TestALostJournal(t *testing.T) {
	record := func(id, address string, state event.State, sent time.Time) map[string]string {
		return said("w1", "general", state, func(r *progress.Record) { r.ID, r.BootID, r.Address, r.Sent = id, id, address, sent })
	}
	for _, place := range []string{"Leases, with no Node", "Leases, beside a Node", "the older on the Node", "the newer on the Node"} {
		for _, test := range []struct {
			older, newer event.State
			// address is the newer record's. A runner that stops early has none.
			address string
			gap     time.Duration
			reason  string
		}{
			{event.Running, event.Stopped, "ip-w1", 20 * time.Second, runnerStopped},
			{event.Running, event.Stopped, "ip-w1", 0, runnerStopped},
			{event.Running, event.Stopped, "", 20 * time.Second, runnerStopped},
			{event.Stopped, event.Running, "ip-w1", 20 * time.Second, runnerRunning},
			{event.Done, event.Running, "ip-w1", 20 * time.Second, runnerRunning},
			{event.Running, event.Done, "ip-w1", 20 * time.Second, ""},
		} {
			t.Run(fmt.Sprint(place, test), func(t *testing.T) {
				w := newWorld()
				older, newer := record("old", "ip-w1", test.older, now.Add(-time.Second)), record("new", test.address, test.newer, now)
				node := &w.nodes[1]
				node.Annotations, node.Status.NodeInfo.BootID = nil, "old"
				if place == "the older on the Node" {
					node.ObjectMeta = written("w1", test.gap)
					node.Annotations = older
				} else {
					w.lease("old", test.gap, older)
				}
				if place == "the newer on the Node" {
					node.ObjectMeta = written("w1", 0)
					node.Annotations, node.Status.NodeInfo.BootID = newer, "new"
				} else {
					w.lease("new", 0, newer)
				}
				want := test.reason
				if place == "Leases, with no Node" {
					if w.nodes = w.nodes[:1]; want == "" {
						want = nodeMissing
					}
				}
				for range 2 {
					slices.Reverse(w.leases)
					report, text := w.compare(t)
					if got := report.Machines[1:]; len(got) != 1 || got[0].Runner.State != string(test.newer) || got[0].Reason != want {
						t.Fatalf("want w1 once, with the reason %q:\n%s", want, text)
					}
				}
			})
		}
	}
}
