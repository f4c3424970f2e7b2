//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// These tests put plain kubeadm through the faults of the matrix, and assert what docs/faults.md says of it.

const plainOutput = "/var/log/cloud-init-output.log"

// foundPlain returns a plain cluster whose founder is done, and whose other machines are off.
func foundPlain(t *testing.T, controlPlanes, workers int) *cluster {
	t.Helper()
	c := newPlainCluster(t, userdata.NewSpec(controlPlanes, workers))
	c.boot(c.machine("cp1"))
	c.awaitKubeadm(c.machine("cp1"))
	return c
}

// plainCue waits for kubeadm to print text.
func (c *cluster) plainCue(m *lab.Machine, text string) {
	c.t.Helper()
	for output := []byte(nil); !strings.Contains(string(output), text); output, _ = m.ReadFile(plainOutput) {
		c.sleep(10 * time.Millisecond)
	}
}

func (c *cluster) assertKubeadmFails(m *lab.Machine, pattern string) {
	c.t.Helper()
	c.awaitCloudInit(m)
	output := c.read(m, plainOutput)
	c.t.Logf("%s: %.250s", m.Name, regexp.MustCompile(`error execution phase.*`).Find(output))
	if code := string(c.read(m, userdata.PlainExitPath)); code == "0\n" || !regexp.MustCompile(pattern).Match(output) {
		c.t.Errorf("%s: kubeadm exited with %s, want a failure with %q", m.Name, code, pattern)
	}
}

func (c *cluster) assertNeverRunAgain(m *lab.Machine) {
	c.t.Helper()
	c.awaitCloudInit(m)
	if _, err := m.Stat(userdata.PlainExitPath); err == nil {
		c.t.Errorf("%s: kubeadm ran to its end", m.Name)
	}
}

func (c *cluster) assertUnmarked(m *lab.Machine) {
	c.t.Helper()
	var marked corev1.NodeList
	c.get("/api/v1/nodes?labelSelector="+controlPlaneRole, &marked)
	for _, object := range marked.Items {
		if object.Name == m.Hostname {
			c.t.Errorf("%s is marked as a control plane", m.Name)
		}
	}
}

func TestPlainHosts(t *testing.T) { bothWays(t, plainHosts) }

func plainHosts(t *testing.T) {
	c := foundPlain(t, 4, 2)
	renamed, volume, torn, late, rebooted := c.machine("cp2"), c.machine("cp3"), c.machine("cp4"), c.machine("w1"), c.machine("w2")
	c.write(renamed, "/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--hostname-override=ip-10-0-4-95\n")
	c.must(volume.MkdirAll("/var/lib/etcd/lost+found"))
	const serving = "/etc/kubernetes/pki/apiserver"
	c.must(torn.WriteFile(serving+".key", c.read(c.machine("cp1"), serving+".key"), 0o600))
	c.must(torn.WriteFile(serving+".crt", c.read(c.machine("cp1"), serving+".crt")[:300], 0o644))
	c.write(late, lateContainerd, lateContainerdCondition)
	c.boot(renamed, volume, torn, late, rebooted)
	due := time.Now().Add(time.Minute)

	c.plainCue(rebooted, "[kubelet-start]")
	c.must(rebooted.Reboot())
	c.assertNeverRunAgain(rebooted)
	c.assertKubeadmFails(volume, "DirAvailable--var-lib-etcd")
	c.assertKubeadmFails(torn, "phase control-plane-prepare/certs")
	c.sleep(time.Until(due))
	c.run(late, "sh", "-c", startLateContainerd)
	c.awaitKubeadm(late)
	c.assertKubeadmFails(renamed, `nodes "cp2" not found`)
	if retries(t) {
		c.assertMembers(1, 0) // the reset has taken it out again
	} else {
		c.assertMembers(2, 0)
	}
}

func TestPlainBalancerDown(t *testing.T) {
	breakAt := func(c *cluster, m *lab.Machine, cue string) {
		c.boot(m)
		c.plainCue(m, cue)
		c.must(c.Balancer.Down())
		// Once kubeadm has given up, the rest of the outage changes nothing.
		_ = lab.Await(c.ctx, outage, func(context.Context) error {
			_, err := m.Stat(userdata.PlainExitPath)
			return err
		})
		c.must(c.Balancer.Up())
	}
	t.Run("DuringInit", func(t *testing.T) {
		c := newPlainCluster(t, userdata.NewSpec(1, 0))
		breakAt(c, c.machine("cp1"), "[certs]")
		c.assertKubeadmFails(c.machine("cp1"), "phase upload-config")
	})
	bothWays(t, func(t *testing.T) {
		t.Run("BeforeTheAdd", func(t *testing.T) {
			c := foundPlain(t, 2, 0)
			breakAt(c, c.machine("cp2"), "[certs] Generating")
			if retries(t) {
				c.awaitKubeadm(c.machine("cp2"))
				c.assertKubernetes()
				return
			}
			c.assertKubeadmFails(c.machine("cp2"), "phase check-etcd")
		})
		t.Run("AfterTheAdd", func(t *testing.T) {
			c := foundPlain(t, 2, 0)
			breakAt(c, c.machine("cp2"), "[etcd] Announced")
			c.assertKubeadmFails(c.machine("cp2"), "error execution phase")
			if retries(t) {
				c.assertNoQuorum()
				return
			}
			c.assertMembers(2, 0)
			c.assertUnmarked(c.machine("cp2"))
		})
	})
}

func TestPlainJoinerDiesAsALearner(t *testing.T) { bothWays(t, plainJoinerDiesAsALearner) }

func plainJoinerDiesAsALearner(t *testing.T) {
	c := foundPlain(t, 3, 0)
	c.boot(c.machine("cp2"))
	c.plainCue(c.machine("cp2"), "[etcd] Announced")
	c.destroy(c.machine("cp2"))
	c.boot(c.machine("cp3"))
	c.assertKubeadmFails(c.machine("cp3"), "too many learner members")
	c.assertMembers(1, 1)
}

func TestPlainSecondVoterKilled(t *testing.T) { bothWays(t, plainSecondVoterKilled) }

func plainSecondVoterKilled(t *testing.T) {
	c := foundPlain(t, 2, 0)
	victim := c.machine("cp2")
	c.boot(victim)
	c.plainCue(victim, "[etcd] Waiting for the new etcd member")
	c.must(victim.Kill())
	c.bootInAMinute(victim, c.assertNoQuorum)
	c.assertNeverRunAgain(victim)
	c.assertMembers(2, 0)
	c.assertUnmarked(victim)
}

func TestPlainMachinesReplaced(t *testing.T) { bothWays(t, plainMachinesReplaced) }

func plainMachinesReplaced(t *testing.T) {
	c := foundPlain(t, 3, 1)
	joiners := c.Machines()[1:]
	c.boot(joiners...)
	for _, m := range joiners {
		c.awaitKubeadm(m)
	}

	worker := c.replace("w1", lab.MachineSpec{Name: "w1", Address: lab.WorkerAddress(2), Userdata: c.set.Pools["general"]})
	blank := c.replace("cp3", lab.MachineSpec{Name: "cp3", Address: lab.ControlPlaneAddress(3), Userdata: c.set.ControlPlane})
	const nameTaken = "already exists in the cluster"
	if retries(t) {
		// Its five tries outlast the 50 s for which the old Node stays Ready.
		c.plainCue(worker, nameTaken)
		c.awaitKubeadm(worker)
	} else {
		c.assertKubeadmFails(worker, nameTaken)
	}
	c.assertKubeadmFails(blank, "phase check-etcd")

	// Its init cannot be relied on to end, with two CAs behind one endpoint.
	founder, err := c.Create(lab.MachineSpec{Name: "rebuilt", Address: lab.ControlPlaneAddress(4), Userdata: c.set.FirstControlPlane})
	c.must(err)
	c.boot(founder)
	c.await(patience, func(ctx context.Context) error {
		var members struct{ Members []lab.Member }
		if err := founder.Etcd(ctx, "/v3/cluster/member/list", struct{}{}, &members); err != nil || len(members.Members) != 1 {
			return fmt.Errorf("it has no etcd of its own: %v, %w", members, err)
		}
		return c.machine("cp2").API(ctx, http.MethodGet, "/readyz", nil, nil)
	})
}

func TestPlainBalancerCannotHairpin(t *testing.T) {
	c := newPlainCluster(t, userdata.NewSpec(1, 0))
	c.must(c.Balancer.SetFlaws(lab.BalancerFlaws{NoHairpin: true}))
	c.boot(c.machine("cp1"))
	c.assertKubeadmFails(c.machine("cp1"), "phase upload-config")
	c.assertHit("connections left hanging", c.Balancer.HairpinDrops)
}
