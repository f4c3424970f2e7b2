//go:build linux

package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/ssh/sshtest"
	"github.com/joinery/joinery/runner/plan"
)

func TestApplyWaitsForHostsThatAreBooting(t *testing.T) {
	f := newFleet(t, "c1 c2 c3 w1")
	f.hosts["c3"].Booting.Store(true)
	f.hosts["w1"].Booting.Store(true)
	f.expect("apply --connect-timeout 1s", 1, "without a look at c3", "2 skipped")
	f.expectRoles(map[string]plan.Role{"c1": "", "c2": ""})

	c := f.start("apply")
	c.await("c3: connect: cannot reach")
	c.await("c1: decide: waiting")
	f.expectRoles(map[string]plan.Role{"c1": ""})
	f.hosts["c3"].Booting.Store(false)
	// The worker holds nobody up.
	c.await("c3: done")
	f.hosts["w1"].Booting.Store(false)
	c.expect(0, "Hosts: 4 done")

	// Nor does a control plane, once the cluster exists.
	f.list("c1 c2 c3 w1 w2")
	f.hosts["c1"].Booting.Store(true)
	f.expect("apply --connect-timeout 1s", 1, "Hosts: 4 done, 1 unreachable", "not done: c1", "Kubeconfig:")
}

func TestApplyOutlastsDroppedConnections(t *testing.T) {
	f := newFleet(t, "c1")
	host, bastion := f.hosts["c1"], sshtest.Start(t, "admin", f.key.PublicKey())
	bastion.Forward(host.Address(), host)
	f.write("spec/cluster.yaml", strings.Replace(f.read("spec/cluster.yaml"), "ssh: {", fmt.Sprintf("ssh: {bastion: {address: 127.0.0.1, port: %d}, ", bastion.Port), 1))
	host.Write("hold", holding)
	c := f.start("apply --accept-new-host-keys")
	c.await("pulling etcd")
	bastion.Drop()
	c.await("the connection was lost; trying again")
	f.release("c1")
	c.expect(0)
	if host.Read("starts") != "restart\n" || bastion.Logins.Load() != 2 {
		t.Errorf("%d logins to the bastion, and the starts %q", bastion.Logins.Load(), host.Read("starts"))
	}
}

func TestInterruptedApplyIsPickedUpInAnyOrder(t *testing.T) {
	f := newFleet(t, "c1 c2 c3")
	for _, host := range f.hosts {
		host.Write("hold", holding)
	}
	c := f.start("apply")
	for name := range f.hosts {
		c.await(name + ": images: pulling etcd")
	}
	f.must(c.Process.Signal(os.Interrupt))
	c.expect(1, "unfinished images: pulling etcd", "Hosts: 3 unfinished", "interrupted; runners that have started go on")

	f.list("c3 c2 c1")
	f.expect("apply --timeout 5s", 1, "not done after 5s")
	f.hosts["c1"].Write("/var/lib/joinery/journal.json", `{"version": 1, "id": "A", "decision": "found", "passed": ["preflight"]}`)
	f.expect("apply --dry-run", 0, "at work, and would go on to found the cluster")
	c = f.start("apply")
	for name := range f.hosts {
		c.await(name + ": images: pulling etcd")
	}
	for name := range f.hosts {
		f.release(name)
	}
	c.expect(0)
	f.expectRoles(map[string]plan.Role{"c1": plan.FirstControlPlane, "c2": plan.ControlPlane, "c3": plan.ControlPlane})
	for name, host := range f.hosts {
		if host.Read("starts") != "restart\n" {
			t.Errorf("%s was started so: %q", name, host.Read("starts"))
		}
	}
}

func TestApplyGivesUpIfAnotherRunChoseAnotherFounder(t *testing.T) {
	f := newFleet(t, "c1 c2 c3")
	// The other run's mark appears just as this one makes its own.
	f.hosts["c2"].Write("/var/lib/joinery/.keep", "")
	f.hosts["c1"].Write("bin/sync", "#!/bin/sh\necho demo >"+f.hosts["c2"].Path(grantPath)+"\n")
	f.expect("apply", 1, "c1 and c2 have each been chosen")
	if f.plan("c1").Role != "" || f.plan("c2").Role != "" {
		t.Fatal("a host was given a plan")
	}
	f.hosts["c1"].Write("bin/sync", "#!/bin/sh\n")
	f.expect("reset c1 --yes", 0, "no longer chosen")
	f.expect("apply", 0)
	f.expectRoles(map[string]plan.Role{"c1": plan.ControlPlane, "c2": plan.FirstControlPlane})
}

func TestApplyEndsWhenTheFounderHasStopped(t *testing.T) {
	f := newFleet(t, "c1 w1")
	f.hosts["c1"].Write("hold", `{"state":"stopped","step":"host","message":"kubeadm is too old","advice":"upgrade it"}`)
	f.hosts["w1"].Write("hold", holding)
	out := f.expect("apply", 1, "failed host: kubeadm is too old upgrade it", "Hosts: 1 unfinished, 1 failed", "founder, c1, has failed")
	if strings.Contains(out, "Kubeconfig") {
		t.Errorf("a kubeconfig is of no use yet:\n%s", out)
	}

	// The cluster is founded without it. Back in the spec, it loses its authority.
	f.list("c2")
	f.expect("apply", 0)
	f.list("c1 c2 c3")
	f.hosts["c1"].Remove("hold", "active")
	f.expect("apply", 0)
	f.expectRoles(map[string]plan.Role{"c1": plan.ControlPlane, "c2": plan.FirstControlPlane})
}

func TestApplyNoticesAServiceThatIsGone(t *testing.T) {
	f := newFleet(t, "c1")
	f.hosts["c1"].Write("hold", holding)
	c := f.start("apply")
	c.await("pulling etcd")
	f.hosts["c1"].Remove("active")
	c.expect(1, "joinery.service is not running")
}

func TestLateWorkerOfAnEarlierClusterIsRefused(t *testing.T) {
	f := newFleet(t, "c1 w1")
	f.expect("apply", 0)
	f.hosts["w1"].Run("touch -d yesterday ." + plan.DonePath)
	f.list("c2 w1")
	f.expect("apply", 1, "it has been seen by w1")

	f.hosts["w1"].Booting.Store(true)
	c := f.start("apply")
	c.await("c2: done")
	f.hosts["w1"].Booting.Store(false)
	c.expect(1, "a node of an earlier cluster")
}
