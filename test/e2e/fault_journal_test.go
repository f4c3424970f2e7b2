//go:build e2e && linux

package e2e

import (
	"errors"
	"testing"

	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// Each machine but the founder is held up in the middle of its join, and loses power and its journal there.
func TestFaultJournalLost(t *testing.T) {
	spec := userdata.NewSpec(2, 3).Joining()
	spec.Extra = `hooks: {after: [{run: "test ! -e /root/unhealthy"}]}`
	c := newCluster(t, spec)
	cp2, lost, empty, newer := c.machine("cp2"), c.machine("w1"), c.machine("w2"), c.machine("w3")
	const brokenKubelet, hookBlock = "/etc/default/kubelet", "/root/unhealthy"
	obstacles := map[*lab.Machine]string{cp2: brokenKubelet, lost: brokenKubelet, empty: hookBlock, newer: brokenKubelet}
	for m, path := range obstacles {
		c.write(m, path, "KUBELET_EXTRA_ARGS=--no-such-flag\n")
	}
	c.start()
	c.assertStatusSays(map[string]string{"cp1": "", "cp2": "does not stay up", "w1": "does not stay up", "w2": "after hook 1", "w3": "does not stay up"})
	for m, path := range obstacles {
		c.must(errors.Join(m.Kill(), m.Remove(path)))
		c.assertUnfinished(m)
		c.read(m, pkiDir+"ca.crt")
	}
	kept := map[*lab.Machine]string{cp2: string(c.read(cp2, nodefile.Journal)), newer: string(c.read(newer, nodefile.Journal))}
	c.must(errors.Join(lost.Remove(nodefile.Journal), cp2.Remove(nodefile.Journal)))
	c.write(empty, nodefile.Journal, "")
	c.write(newer, nodefile.Journal, `{"version": 99}`)

	c.boot(cp2, lost, empty, newer)
	c.assertNamed(cp2, "stopped: this machine already belongs to this cluster: .*journal has no record")
	c.assertNamed(newer, "stopped: .*journal.json is from a newer runner")
	c.awaitFile(lost, plan.DonePath)
	c.awaitFile(empty, plan.DonePath)
	c.assertSaid("going on from what is on the disk", lost)
	c.assertSaid("going on from what is on the disk", empty)
	c.assertStatusSays(map[string]string{"cp2": "stopped at host", "w1": "", "w2": "", "w3": "stopped at start"})
	if machines := c.statusReport().Machines; len(machines) != len(c.nodes) {
		t.Errorf("status shows a machine twice: %+v", machines)
	}

	for m, journal := range kept {
		c.write(m, nodefile.Journal, journal)
		c.run(m, "systemctl", "restart", "joinery")
		c.awaitFile(m, plan.DonePath)
	}
	c.finish()
}
