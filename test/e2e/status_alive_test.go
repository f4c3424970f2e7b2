//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// The blank machine has the dead one's name and address.
func TestStatusOfABlankControlPlane(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(3, 0))
	c.start()
	c.assertAnswer(c.ask("wait", "--timeout", "5m"), 0, "^etcd: 3 of 3 voters healthy, 0 learners$")

	c.destroy(c.machine("cp3"))
	c.assertStatusSays(map[string]string{"cp1": "", "cp2": "", "cp3": "cannot be seen to be alive"})
	began := time.Now()
	c.assertAnswer(c.ask("status"), 0, "^control-plane: 2 of 3$", "^  etcd's voter cp3 at 10.77.0.13 is not seen alive")
	t.Logf("status with a dead control plane: %.1f s", time.Since(began).Seconds())

	blank := c.add(lab.MachineSpec{Name: "cp3", Address: lab.ControlPlaneAddress(3), Userdata: c.set.ControlPlane}, nil)
	c.boot(blank)
	c.assertLooksLikeALiveControlPlane(blank)
	c.assertAnswer(c.ask("wait", "--timeout", "5m"), 0, "control-plane: 2 of 3$", "^etcd: 3 of 3 voters healthy, 0 learners$")
	if !isDone(blank) {
		t.Error("wait returned before the blank machine was done")
	}
	c.finish()
}

// A runner of the first release would take over the dead control plane's Node. Here that is done by hand.
func TestStatusOfAWorkerWithAControlPlanesNode(t *testing.T) {
	spec := userdata.NewSpec(3, 1)
	spec.Stack, spec.Endpoint = userdata.IPv6Only, lab.EndpointIPv6
	spec.Extra = `network: {podCIDRs: ["fd10:244::/56"], serviceCIDRs: ["fd10:96::/112"]}
cloudConfig: {bootcmd: ["echo '::1 localhost' >> /etc/hosts"]}`
	c := newCluster(t, spec)
	c.start()
	c.assertAnswer(c.ask("wait", "--timeout", "5m"), 0, "^etcd: 3 of 3 voters healthy, 0 learners$")
	cp1, dead, worker := c.machine("cp1"), c.machine("cp3"), c.machine("w1")

	c.await(time.Minute, func(ctx context.Context) error {
		return cp1.Etcd(ctx, "/v3/cluster/member/add", map[string]any{"peerURLs": []string{"https://[::1]:2390"}, "isLearner": true}, nil)
	})
	c.assertAnswer(c.ask("status"), 0, "^etcd: 3 of 3 voters healthy, 1 learner$", "^warning: etcd has the learner at ::1", "^lab matches")

	record := c.nodeObject(worker).Annotations[progress.Key]
	c.write(worker, "/etc/kubernetes/kubelet.conf", string(c.read(dead, "/etc/kubernetes/kubelet.conf")))
	c.write(worker, "/var/lib/kubelet/pki/kubelet-client-current.pem", c.run(dead, "cat", "/var/lib/kubelet/pki/kubelet-client-current.pem"))
	c.write(worker, "/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--hostname-override=cp3\n")
	c.run(worker, "sed", "-i", "s|server: .*|server: https://"+lab.EndpointIPv6+"|", "/etc/kubernetes/kubelet.conf")
	c.must(dead.Kill())
	c.run(worker, "systemctl", "restart", "kubelet")
	c.await(2*time.Minute, func(ctx context.Context) error {
		var node corev1.Node
		if err := c.Get(ctx, "/api/v1/nodes/cp3", &node); err != nil || node.Status.NodeInfo.BootID != worker.BootID() {
			return errors.Join(err, errors.New("the worker's kubelet has not taken over the Node"))
		}
		return nil
	})
	c.assertLooksLikeALiveControlPlane(dead)
	c.assertStatusSays(map[string]string{"cp1": "", "cp2": "", "cp3": "has no pod for its etcd member"})
	c.assertAnswer(c.ask("status"), 0, "^control-plane: 2 of 3,", "^etcd: 2 of 3 voters healthy", "^lab does not match")

	t.Log("with the worker's own record on that Node")
	patch := map[string]map[string]map[string]string{"metadata": {"annotations": {progress.Key: strings.Replace(record, `"w1"`, `"cp3"`, 1)}}}
	c.must(c.API(c.ctx, http.MethodPatch, "/api/v1/nodes/cp3", patch, nil))
	c.assertAnswer(c.ask("wait", "--timeout", "10s", "--allow-extra"), 1,
		"^control-plane: 2 of 3,", "^  etcd's voter cp3 at .* has no control plane", "^  cp3: it joined as a worker")
}

// assertLooksLikeALiveControlPlane proves that the Node of the machine's name would not give the fault away.
func (c *cluster) assertLooksLikeALiveControlPlane(m *lab.Machine) {
	c.t.Helper()
	node := c.nodeObject(m)
	_, labelled := node.Labels["node-role.kubernetes.io/control-plane"]
	record, err := progress.Decode(node.Annotations[progress.Key])
	c.must(err)
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionUnknown && labelled && record.State == "done" {
			return
		}
	}
	c.t.Fatalf("the fault missed: the Node is %+v", node)
}
