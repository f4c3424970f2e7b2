//go:build e2e && linux

package e2e

import (
	"testing"

	"github.com/joinery/joinery/test/internal/userdata"
)

func TestFaultFounderRebootedAtEveryStep(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 1).Joining())
	founder := c.machine("cp1")
	// Each of kubeadm's runs is cut once, a moment after it has begun to write.
	c.write(founder, "/usr/local/bin/kubeadm", `#!/bin/sh
mark=/root/cut-$(echo "$*" | cksum | cut -d' ' -f1)
if [ "$1" != init ] || [ -e "$mark" ]; then exec /usr/bin/kubeadm "$@"; fi
touch "$mark"
timeout --signal=KILL 0.3 /usr/bin/kubeadm "$@"
echo "kubeadm was cut" >/dev/console
sleep 60
`)
	c.start()

	for _, step := range []string{"decide", "preflight", "prepare", "kubelet-start", "open", "api-server", "configure", "publish"} {
		switch step {
		case "decide", "api-server":
			c.cue(founder, "joinery: "+step+": waiting")
		case "open", "publish":
			c.cue(founder, "joinery: "+step+": started")
		default:
			c.cue(founder, "joinery: "+step+": started")
			c.cue(founder, "kubeadm was cut")
		}
		c.must(founder.Kill())
		c.assertUnfinished(founder)
		c.must(founder.Boot())
	}
	c.finish()
	// Once before the reboot in preflight, which built nothing, once after it, and never again.
	if decisions := founder.Console.Lines("so this machine "); len(decisions) != 2 {
		t.Errorf("the founder decided %d times: %v", len(decisions), decisions)
	}
}

func TestFaultEveryMachineRebooted(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 2).Joining())
	releaseThird, releaseWorkers := c.holdBack(c.machine("cp3")), c.holdBack(c.machine("w1"), c.machine("w2"))
	c.start()
	c.awaitWitness()
	c.cue(c.machine("cp2"), memberVotes)
	releaseThird()
	c.cue(c.machine("cp3"), "preflight: started")
	releaseWorkers()
	c.cue(c.machine("cp3"), addedLearner)

	for _, name := range []string{"cp3", "cp2", "cp1", "w1", "w2"} {
		c.must(c.machine(name).Kill())
	}
	c.assertUnfinished(c.machine("cp3"))
	c.boot(c.Machines()...)
	c.awaitDone()
	for _, m := range c.Machines() {
		c.awaitReturn(m)
	}
	c.finish()
}
