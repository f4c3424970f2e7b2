//go:build e2e && linux

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// A worker boots with a dead control plane's name, and keeps writing all that its token may.
func TestFaultWorkerHasControlPlanesName(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 1))
	c.start()
	c.finish()
	c.destroy(c.machine("cp3"))
	impostor := c.add(lab.MachineSpec{Name: "w2", Hostname: "cp3", Address: lab.WorkerAddress(2), Userdata: c.set.Pools["general"]}, &c.spec.Pools[0])
	c.boot(impostor)
	c.assertNamed(impostor, "the Node cp3 to be deleted: it is a control plane's, and this machine is a worker; .*kubectl delete node cp3")

	c.await(2*time.Minute, func(ctx context.Context) error {
		var node corev1.Node
		if err := c.Get(ctx, "/api/v1/nodes/cp3", &node); err != nil || slices.ContainsFunc(node.Status.Conditions, func(n corev1.NodeCondition) bool {
			return n.Type == corev1.NodeReady && n.Status == corev1.ConditionUnknown
		}) {
			return err
		}
		return errors.New("the Node has not been found dead")
	})
	c.sleep(5 * time.Second)
	if status := liveStatus(impostor); status.Reason != "NodeIsControlPlane" || len(impostor.Console.Lines("kubelet-start")) > 0 {
		t.Fatalf("it went on to %+v", status)
	}
	c.assertAnswer(c.ask("status"), 0, "^control-plane: 2 of 3", "^  cp3: .*it is a control plane's")

	t.Log("the Node is deleted, and the worker's heartbeat is now that of a Node named cp3")
	c.deleteObject("/api/v1/nodes/cp3")
	c.awaitFile(impostor, plan.DonePath)
	c.assertMembers(3, 0)
	writes := c.squat(c.machine("w1"), "cp3", "cp4")
	joiner := c.add(lab.MachineSpec{Name: "cp4", Address: lab.ControlPlaneAddress(4), Userdata: c.set.ControlPlane}, nil)
	c.boot(joiner)
	c.finish()
	c.assertHit("writes with the worker token", writes)
	c.assertSaid("another machine's claim on the name cp4", joiner)
	c.assertSaid("removing cp3 at "+lab.ControlPlaneAddress(3).String()+" from etcd: it is dead and has no Node", joiner)
}

// squat has a worker renew the claims on some names with its token, for as long as it runs.
func (c *cluster) squat(m *lab.Machine, names ...string) (writes func() (int, error)) {
	c.t.Helper()
	p, err := plan.Parse(c.read(m, plan.Path))
	c.must(err)
	c.write(m, "/root/token.conf", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, users: [{name: c, user: {token: %q}}],
  clusters: [{name: c, cluster: {server: "https://%s", certificate-authority: /etc/kubernetes/pki/ca.crt}}], contexts: [{name: c, context: {cluster: c, user: c}}]}`,
		p.Secrets.WorkerToken, p.Endpoint))
	c.write(m, "/root/squat", `#!/bin/sh
export KUBECONFIG=/root/token.conf
leases=/apis/coordination.k8s.io/v1/namespaces/joinery-system/leases
while sleep 2; do
	for name; do
		kubectl delete --raw "$leases/$name"
		printf '{"metadata": {"name": "%s"}, "spec": {"holderIdentity": "squatter", "renewTime": "%s"}}' "$name" "$(date -u +%FT%T.%6NZ)" |
			kubectl create --raw "$leases" -f - && echo "$name" >>/root/writes
	done
done
`)
	c.run(m, append([]string{"systemd-run", "/root/squat"}, names...)...)
	c.awaitFile(m, "/root/writes")
	return func() (int, error) {
		data, err := m.ReadFile("/root/writes")
		return bytes.Count(data, []byte("\n")), err
	}
}

func TestFaultDiskCloned(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(1, 1))
	cp1, w1 := c.machine("cp1"), c.machine("w1")
	c.start()
	c.finish()

	c.must(errors.Join(cp1.Kill(), w1.Kill()))
	var clones []*lab.Machine
	for _, spec := range []lab.MachineSpec{
		{Name: "cp2", Address: lab.ControlPlaneAddress(2), Userdata: c.set.FirstControlPlane, CloneOf: cp1},
		{Name: "w2", Address: lab.WorkerAddress(2), Userdata: c.set.Pools["general"], CloneOf: w1},
		{Name: "w3", Hostname: "w1", Address: lab.WorkerAddress(3), Userdata: c.set.Pools["general"], CloneOf: w1},
	} {
		clone, err := c.Create(spec)
		c.must(err)
		if clones = append(clones, clone); !isDone(clone) {
			t.Fatalf("the fault missed: %s does not have a finished disk", clone.Name)
		}
	}
	c.must(errors.Join(cp1.SetInstanceID("i-renewed"), w1.SetInstanceID("i-renewed")))
	c.boot(c.Machines()...)
	for _, clone := range clones {
		c.assertNamed(clone, "guard: stopped: this disk is a copy of that of .*; clean it with `joinery-runner leave`")
	}
	c.awaitReturn(cp1)
	c.awaitReturn(w1)
	for _, clone := range clones {
		c.run(clone, "sh", "-c", "systemctl restart kubelet; ! pgrep -x 'kubelet|etcd|kube-apiserver'")
		if status := c.run(clone, "joinery-runner", "status", "--json"); !strings.Contains(status, `"state":"stopped"`) || !strings.Contains(status, `"DiskCloned"`) {
			t.Errorf("%s says %s", clone.Name, status)
		}
	}
	c.finish()

	t.Log("the clones are cleaned, which leaves the originals alone, and one joins as itself")
	for _, clone := range clones {
		c.awaitCloudInit(clone)
		c.runnerLeave(clone, "", "", 0, "has left")
		c.assertCleaned(clone)
	}
	c.assertDataKept(clones[0])
	c.joinAgain(node{clones[1], &c.spec.Pools[0]})
	c.finish()
}
