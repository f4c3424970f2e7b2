//go:build e2e && linux

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const (
	agreed   = "found the cluster together"
	etcdData = "/var/lib/etcd/member"
)

func newTogether(t *testing.T) *cluster {
	t.Helper()
	return newCluster(t, userdata.NewSpec(3, 1).Together())
}

func (b *bench) assertNoEtcdData(machines ...*lab.Machine) {
	b.t.Helper()
	for _, m := range machines {
		if _, err := m.Stat(etcdData); err == nil {
			b.t.Fatalf("%s has started etcd", m.Name)
		}
	}
}

func (c *cluster) allBut(absent ...*lab.Machine) []*lab.Machine {
	return slices.DeleteFunc(c.Machines(), func(m *lab.Machine) bool { return slices.Contains(absent, m) })
}

func TestFaultTogetherAMemberNeverComes(t *testing.T) {
	c := newTogether(t)
	c.destroy(c.machine("cp1"))
	c.start()
	c.finish()
	c.assertSaid("waiting for the control planes at "+lab.ControlPlaneAddress(1).String(), c.machine("cp2"))

	t.Log("it comes after all")
	late := c.add(lab.MachineSpec{Name: "cp1", Address: lab.ControlPlaneAddress(1), Userdata: c.set.ControlPlane}, nil)
	c.boot(late)
	c.finish()
	c.assertSaid(addedLearner, late)
}

func TestFaultTogetherAMemberDiesBeforeItsEtcd(t *testing.T) {
	for _, name := range []string{"ComesBack", "ComesBackBlank"} {
		t.Run(name, func(t *testing.T) {
			c := newTogether(t)
			victim := c.machine("cp1") // it runs the first ballot
			c.start()
			c.cue(victim, "cp1, cp2, cp3 "+agreed)
			c.must(victim.Kill())
			c.assertNoEtcdData(victim)
			c.awaitRunners(c.allBut(victim)...)
			c.assertMembers(3, 0)

			if name == "ComesBack" {
				c.boot(victim)
			} else {
				victim = c.replace("cp1", lab.MachineSpec{Name: "cp1", Address: victim.Address, Userdata: c.set.ControlPlane})
			}
			c.finish()
			// A blank machine may have voted in its earlier life, so it is removed and added again.
			if joined := len(victim.Console.Lines(addedLearner)) > 0; joined != (name == "ComesBackBlank") {
				t.Errorf("it joined as a learner: %t", joined)
			}
		})
	}
}

func TestFaultTogetherAMemberRebootedAtEveryStep(t *testing.T) {
	c := newTogether(t)
	victim := c.machine("cp1")
	c.start()
	for _, step := range []string{"preflight", "agree", "prepare", "kubelet-start", "api-server", "mark-control-plane"} {
		c.cue(victim, "joinery: "+step+": started")
		c.must(victim.Kill())
		c.assertUnfinished(victim)
		c.must(victim.Boot())
	}
	c.finish()
	c.assertSaid("cp1, cp2, cp3 "+agreed, victim)
}

func TestFaultTogetherTheConfigurerDies(t *testing.T) {
	const configures = "configure: took the lock"
	c := newTogether(t)
	c.start()
	victim := c.firstToSay(configures)
	c.must(victim.Kill())
	others := c.allBut(victim)
	c.awaitRunners(others...)
	c.assertSaid("its last holder, "+victim.Hostname+", had stopped renewing it", others...)
	c.boot(victim)
	c.finish()
	if len(victim.Console.Lines(configures)) != 1 {
		t.Error("it configured the cluster again")
	}
}

// firstToSay waits for a line on any control plane's console.
func (c *cluster) firstToSay(text string) *lab.Machine {
	c.t.Helper()
	for ; ; c.sleep(5 * time.Millisecond) {
		for _, m := range c.controlPlanes() {
			if len(m.Console.Lines(text)) > 0 {
				return m
			}
		}
	}
}

func TestFaultTogetherPartitioned(t *testing.T) {
	for _, name := range []string{"FromTheStart", "OnceAgreed"} {
		t.Run(name, func(t *testing.T) {
			c := newTogether(t)
			alone := c.machine("cp1")
			if name == "OnceAgreed" {
				c.start()
				c.cue(alone, agreed)
			}
			partition, err := c.Partition([]*lab.Machine{alone}, c.controlPlanes()[1:])
			c.must(err)
			if name == "FromTheStart" {
				c.start()
			}
			c.awaitRunners(c.allBut(alone)...)
			c.assertUnfinished(alone)
			if name == "FromTheStart" {
				c.assertNoEtcdData(alone)
				c.assertSaid("waiting for a majority of the listed control planes", alone)
			}
			c.must(partition.Remove())
			c.assertHit("dropped packets", partition.Hits)
			c.finish()
		})
	}
}

// The survivor has no quorum and no API server, and the window is open.
func TestFaultTogetherBlankMajorityBesideASurvivor(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 0).Together())
	c.start()
	c.finish()
	survivor := c.machine("cp3")
	_, err := survivor.BlockPort(6443)
	c.must(err)
	c.must(c.Balancer.Down())
	var blank []*lab.Machine
	for n, name := range []string{"cp1", "cp2"} {
		blank = append(blank, c.replace(name, lab.MachineSpec{Name: name, Address: lab.ControlPlaneAddress(n + 1), Userdata: c.set.ControlPlane}))
	}
	c.must(c.Balancer.Up())
	for _, m := range blank {
		c.cue(m, "the cluster of the machine at "+survivor.Address.String()+": that is not blank")
	}
	c.assertNoQuorum()
	c.sleep(45 * time.Second) // longer than a majority waits for the rest
	c.assertNoEtcdData(blank...)
	if reason := liveStatus(blank[0]).Reason; reason != "MemberDataExists" {
		t.Errorf("its reason is %q", reason)
	}
}
