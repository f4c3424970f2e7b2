//go:build e2e && linux

package e2e

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

func TestRebootMidJoin(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 2))
	victims := map[*lab.Machine]string{
		c.machine("cp2"): tookLock,
		c.machine("w1"):  "joinery: kubelet-start: started",
	}
	c.boot(c.Machines()...)

	ctx, cancel := context.WithTimeout(c.ctx, doneLimit)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for m, cue := range victims {
		group.Go(func() error { return rebootMidJoin(ctx, m, cue) })
	}
	c.must(group.Wait())

	c.awaitDone()
	for m := range victims {
		if !slices.ContainsFunc(m.Console.Lines("joinery: verify: "), func(l lab.Line) bool { return l.BootID == m.BootID() }) {
			t.Errorf("%s did not verify itself after the reboot", m.Name)
		}
	}
	c.assertExact()
}

func rebootMidJoin(ctx context.Context, m *lab.Machine, cue string) error {
	if _, err := m.Console.Wait(ctx, cue); err != nil {
		return fmt.Errorf("%s: %w", m.Name, err)
	}
	if err := m.Kill(); err != nil {
		return err
	}
	if isDone(m) || len(m.Console.Lines("joinery: verify: ")) > 0 {
		return fmt.Errorf("the reboot missed: %s had got through its join", m.Name)
	}
	return m.Boot()
}

// machineRecord tells a machine from its clones, so it has to follow a new instance ID.
const machineRecord = "/var/lib/joinery/machine.json"

func TestRebootWhenDone(t *testing.T) {
	c := bringUp(t, userdata.NewSpec(3, 2))
	// The founder has the most to lose by starting again.
	machines := []*lab.Machine{c.machine("cp1"), c.machine("w1")}
	before := c.fingerprint(machines)

	for _, instanceID := range []string{"", "i-renewed"} {
		for _, m := range machines {
			c.must(m.Kill())
			if instanceID != "" {
				c.must(m.SetInstanceID(instanceID))
			}
		}
		c.boot(machines...)
		for _, m := range machines {
			c.awaitReturn(m)
			if seen := strings.TrimSpace(string(c.read(m, "/var/lib/cloud/data/instance-id"))); instanceID != "" && seen != instanceID {
				t.Fatalf("%s: cloud-init saw the instance ID %s, want %s", m.Name, seen, instanceID)
			}
			if record := string(c.read(m, machineRecord)); instanceID != "" && !strings.Contains(record, `"instanceID":"`+instanceID+`"`) {
				t.Errorf("%s did not record its new instance ID: %s", m.Name, record)
			}
			for _, line := range m.Console.Lines("joinery: ") {
				if line.BootID == m.BootID() && strings.HasSuffix(line.Text, ": started") {
					t.Errorf("%s went back to work: %s", m.Name, line)
				}
			}
		}

		c.assertExact()
		after := c.fingerprint(machines)
		names := maps.Clone(before)
		maps.Copy(names, after)
		for name := range names {
			if instanceID != "" && strings.HasSuffix(name, ":"+machineRecord) {
				continue
			}
			if before[name] != after[name] {
				t.Errorf("%s changed from %q to %q (new instance ID: %q)", name, before[name], after[name], instanceID)
			}
		}
	}
}

// awaitReturn waits until a rebooted machine has done all that it is going to.
func (c *cluster) awaitReturn(m *lab.Machine) {
	c.t.Helper()
	c.awaitCloudInit(m)
	c.await(doneLimit, func(ctx context.Context) error {
		var object corev1.Node
		if err := c.Get(ctx, "/api/v1/nodes/"+m.Hostname, &object); err != nil {
			return err
		}
		if object.Status.NodeInfo.BootID != m.BootID() {
			return errors.New(m.Name + "'s kubelet has not reported since the reboot")
		}
		return nil
	})
	c.await(patience, func(ctx context.Context) error {
		pid, err := m.Run(ctx, "systemctl", "show", "--value", "--property=MainPID", "joinery.service")
		if err == nil && strings.TrimSpace(pid) != "0" {
			return errors.New(m.Name + "'s runner is still running")
		}
		return err
	})
}

// fingerprint records what a second init or join would change.
func (c *cluster) fingerprint(machines []*lab.Machine) map[string]string {
	c.t.Helper()
	facts := map[string]string{}
	for _, m := range machines {
		for _, tree := range []string{
			"/etc/kubernetes", "/var/lib/joinery", "/var/log/joinery/kubeadm.log",
			"/var/lib/kubelet/config.yaml", "/var/lib/kubelet/kubeadm-flags.env",
		} {
			files, err := m.ReadTree(tree)
			c.must(err)
			for path, data := range files {
				facts[m.Name+":"+path] = fmt.Sprintf("%x", sha256.Sum256(data))
			}
		}
	}
	var nodes corev1.NodeList
	c.get("/api/v1/nodes", &nodes)
	for _, object := range nodes.Items {
		facts["the UID of Node "+object.Name] = string(object.UID)
	}
	for _, member := range c.members() {
		facts["the ID of member "+member.Name] = fmt.Sprint(member.ID)
	}
	c.await(patience, func(ctx context.Context) error {
		lease, err := c.Lease(ctx, "kube-system", lockName)
		facts["the version of the Lease"] = lease.ResourceVersion
		return err
	})
	return facts
}
