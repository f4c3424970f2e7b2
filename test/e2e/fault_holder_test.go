//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

func TestFaultHolderDies(t *testing.T) {
	for _, test := range []struct {
		name, cue string
		learners  int
	}{
		{"BeforeTheAdd", tookLock, 0},
		{"AsALearner", addedLearner, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := newCluster(t, userdata.NewSpec(4, 1).Joining())
			victim, others := c.machine("cp2"), []*lab.Machine{c.machine("cp3"), c.machine("cp4")}
			release := c.holdBack(others...)
			// Losing every other SYN makes the gate take a second, which is time enough to strike.
			_, err := victim.Firewall.Add(lab.Output, "tcp dport 2380 tcp flags syn numgen inc mod 2 == 0", "drop")
			c.must(err)
			c.start()
			c.awaitWitness()

			c.cue(victim, test.cue)
			c.destroy(victim)
			died := time.Now()
			c.assertMembers(1, test.learners)
			release()

			c.awaitDone()
			took := time.Since(died)
			t.Logf("death to done: %.1f s", took.Seconds())
			if took > 2*time.Minute {
				t.Error("that is over two minutes")
			}
			c.assertSaid("its last holder, cp2, had stopped renewing it", others...)
			c.finish()
		})
	}
}

// The freeze comes once kubeadm has started the learner, so that it wakes up wanting to promote it.
func TestFaultHolderFrozen(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 1).Joining())
	victim, other := c.machine("cp2"), c.machine("cp3")
	release := c.holdBack(other)
	c.start()
	c.awaitWitness()

	c.cue(victim, addedLearner)
	for {
		if _, err := victim.Stat("/var/lib/etcd/member/wal"); err == nil {
			break
		}
		c.sleep(2 * time.Millisecond)
	}
	c.must(victim.Freeze())
	c.assertMembers(1, 1)
	release()

	c.cue(other, "its last holder, cp2, had stopped renewing it")
	c.cue(other, memberVotes)
	c.must(victim.Thaw())
	c.finish()
	c.assertSaid("moving its data aside", victim)
	if aside := c.run(victim, "sh", "-c", "ls /var/lib/etcd/removed-member-*/wal"); !strings.Contains(aside, ".wal") {
		t.Errorf("the removed member's log was not kept: %q", aside)
	}
}

func TestFaultVoterKilled(t *testing.T) {
	t.Run("Second", func(t *testing.T) {
		c := newCluster(t, userdata.NewSpec(3, 1).Joining())
		victim, third := c.machine("cp2"), c.machine("cp3")
		release := c.holdBack(third)
		c.start()
		c.awaitWitness()
		c.cue(victim, memberVotes)
		c.must(victim.Kill())
		release()
		c.bootInAMinute(victim, c.assertNoQuorum)
		c.finish()
	})
	// The fourth finds a dead voter with no Node, and removes it. The third comes back to find that out.
	t.Run("Third", func(t *testing.T) {
		c := newCluster(t, userdata.NewSpec(4, 0).Joining())
		victim, fourth := c.machine("cp3"), c.machine("cp4")
		releaseThird, releaseFourth := c.holdBack(victim), c.holdBack(fourth)
		c.start()
		c.awaitWitness()
		c.cue(c.machine("cp2"), memberVotes)
		releaseThird()
		c.cue(victim, memberVotes)
		c.must(victim.Kill())
		c.bootInAMinute(victim, func() {
			c.assertMembers(3, 0)
			releaseFourth()
		})
		c.finish()
		c.assertSaid("waiting for etcd voter cp3", fourth)
	})
}

func (c *cluster) bootInAMinute(m *lab.Machine, meanwhile func()) {
	c.t.Helper()
	due := time.Now().Add(time.Minute)
	c.assertUnfinished(m)
	meanwhile()
	c.sleep(time.Until(due))
	c.must(m.Boot())
}

// It also shows what follows a deadline: one run of the failure hook, and a join once the port is open.
func TestFaultPeerPortBlocked(t *testing.T) {
	spec := userdata.NewSpec(4, 0).Joining()
	spec.Extra = `{timeouts: {deadline: 1m}, hooks: {onFailure: [{run: 'echo "$JOINERY_STATE $JOINERY_STEP" >>/root/hook'}]}}`
	c := newCluster(t, spec)
	victim, others := c.machine("cp2"), []*lab.Machine{c.machine("cp3"), c.machine("cp4")}
	blocked, err := victim.BlockPort(2380)
	c.must(err)
	release := c.holdBack(others...)
	c.start()
	c.awaitWitness()
	c.cue(victim, addedLearner)
	release()

	c.cue(victim, "peer port.*cannot be reached.*open TCP port 2380")
	for _, m := range others {
		c.cue(m, "joinery: done")
	}
	c.cue(victim, "join-etcd: stalled: ")
	c.cue(victim, "on-failure: hook 1 succeeded")
	if state := liveStatus(victim).State; state != "stalled" {
		t.Errorf("cp2 is %s, want stalled", state)
	}
	c.await(patience, func(ctx context.Context) error {
		if members, err := c.Members(ctx); err != nil || len(members) != 3 {
			return errors.Join(err, errors.New("etcd does not have just the three that can be reached"))
		}
		return nil
	})
	if len(victim.Console.Lines(memberVotes)) > 0 {
		t.Error("cp2 became a voter")
	}

	c.must(blocked.Remove())
	c.assertHit("dropped packets", blocked.Hits)
	c.finish()
	if ran := string(c.read(victim, "/root/hook")); ran != "stalled join-etcd\n" {
		t.Errorf("the failure hook wrote %q", ran)
	}
}
