//go:build e2e && linux

package e2e

import (
	"testing"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// Of four voters one is gone for good. The first leaver can go at once; the second has to remove the dead one.
func TestLeaveTogetherPastADeadVoter(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(4, 1))
	leavers, worker := []*lab.Machine{c.machine("cp2"), c.machine("cp3")}, c.machine("w1")
	c.holdBack(worker)
	c.start()
	for _, m := range c.controlPlanes() {
		c.cue(m, "joinery: done")
	}

	t.Log("a worker that never reached the cluster needs neither it nor credentials")
	c.assertUnfinished(worker)
	c.runnerLeave(worker, "", "", 0, "has left cluster lab")
	if _, err := worker.Stat("/etc/joinery/plan.json"); err == nil {
		t.Error("it still has its plan")
	}
	c.destroy(worker)

	c.destroy(c.machine("cp4"))
	c.deleteObject("/api/v1/nodes/cp4")
	c.assertMembers(4, 0)
	for _, m := range leavers {
		c.startLeaving(m)
	}
	for _, m := range leavers {
		line := c.cue(m, "clean: etcd's data is kept|joinery-runner: ")
		t.Logf("%s: %s", m.Name, line)
		c.run(m, "timeout", "20", "sh", "-c", "while systemctl is-active --quiet leaving; do sleep 0.2; done")
		c.assertCleaned(m)
	}
	c.assertSaid("removing cp4 at "+lab.ControlPlaneAddress(4).String()+" from etcd: it is dead and has no Node", leavers...)
	for _, m := range leavers {
		c.destroy(m)
	}
	c.finish()
}
