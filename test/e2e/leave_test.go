//go:build e2e && linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// One cluster is taken apart, machine by machine.
func TestLeaveAndJoinAgain(t *testing.T) {
	spec := userdata.NewSpec(3, 1)
	spec.Extra = "{kubeadm: {clusterConfiguration: {apiServer: {extraArgs: [{name: shutdown-delay-duration, value: 5s}]}}}}"
	c := newCluster(t, spec)
	cp1, cp2, cp3 := c.machine("cp1"), c.machine("cp2"), c.machine("cp3")
	c.start()
	c.finish()

	t.Log("a worker with a guarded pod and a volume")
	worker := c.drainWorker(c.machine("w1"))
	c.joinAgain(worker)

	t.Log("the founder, which leads etcd, under a prober")
	c.giveLeadership(cp1)
	c.write(cp1, "/etc/kubernetes/pki/mine.key", "the user's")
	stop, err := cp2.ProbeEndpoint(c.ctx, c.spec.Endpoint)
	c.must(err)
	c.runnerLeave(cp1, "", "", 0, "(?s)took the lock.*handed etcd's leadership.*shutting down.*removing cp1.*releasing the lock.*deleted the Node")
	c.awaitFile(worker.Machine, "/var/lib/joinery/done")
	founder := c.assertLeft(cp1)
	c.assertDataKept(cp1)
	c.read(cp1, "/etc/kubernetes/pki/mine.key")
	c.runnerLeave(cp1, "", "", 0, "nothing to leave")

	t.Log("cloud-init runs again with changed userdata, and it stays out; let back in, it does not found although the cluster is silent")
	c.must(cp1.Kill())
	edited := c.spec
	edited.Extra = strings.Replace(spec.Extra, "{", "{timeouts: {deadline: 33m}, ", 1)
	changed := c.generate(edited, c.dir).FirstControlPlane
	if bytes.Equal(changed, c.set.FirstControlPlane) {
		t.Fatal("the fault missed: the userdata is the same")
	}
	c.must(cp1.WriteFile(lab.SeedDir+"/user-data", changed, 0o600))
	c.must(cp1.SetInstanceID("i-renewed"))
	c.boot(cp1)
	c.cue(cp1, "leave: stopped: this machine has left")
	c.awaitCloudInit(cp1)
	c.assertCleaned(cp1)
	release := c.holdBack(cp1)
	c.joinAgain(founder)
	c.cue(cp1, "the founding window closed at .* will not found one")
	release()
	c.finish()
	probes := stop()
	t.Logf("the endpoint: %v", probes)
	if len(probes.Failures) > 0 || probes.Answered < 50 {
		t.Errorf("the API did not answer throughout: %v", errors.Join(probes.Failures...))
	}

	t.Log("another voter is down")
	c.must(cp1.Freeze())
	c.runnerLeave(cp2, "--force --destroy-cluster --timeout=10s", "", 1, "would lose quorum without this machine: voter cp1 .* does not answer; bring it back")
	c.must(cp1.Thaw())
	c.awaitReadyz(cp1, cp2, cp3)
	c.assertExact()

	t.Log("killed while it holds the lock")
	c.startLeaving(cp2)
	c.cue(cp2, "resign: shutting down")
	c.run(cp2, "systemctl", "kill", "--signal=KILL", "leaving")
	c.assertMembers(3, 0)
	c.runnerLeave(cp2, "", "", 0, "removing cp2")
	c.assertLeft(cp2)

	t.Log("one of two voters loses power as it leaves")
	c.startLeaving(cp3)
	c.cue(cp3, "resign: shutting down")
	c.must(cp3.Kill())
	c.boot(cp3)
	c.awaitCloudInit(cp3)
	if status := c.run(cp3, "joinery-runner", "status"); !strings.Contains(status, "has begun to leave") {
		t.Errorf("its status is %q", status)
	}
	c.runnerLeave(cp3, "", "", 0, "removing cp3")
	c.assertLeft(cp3)
	c.assertSameCluster()

	t.Log("the last control plane, then a worker whose cluster has gone")
	c.runnerLeave(cp1, "--force", "", 1, "last control plane.*--destroy-cluster")
	c.runnerLeave(cp1, "--destroy-cluster", "", 0, "etcd's data is kept")
	c.assertLeft(cp1)
	admin := c.mintKubeconfig()
	c.runnerLeave(worker.Machine, "--kubeconfig - --timeout=1s", admin, 1, "cannot be reached.*--force")
	c.runnerLeave(worker.Machine, "--kubeconfig - --timeout=5s --force", admin, 0, "going on without the cluster")
	c.assertLeft(worker.Machine)
}

func (c *cluster) mintKubeconfig() string {
	c.t.Helper()
	joinery, err := buildJoinery()
	c.must(err)
	out, err := exec.CommandContext(c.ctx, string(joinery), "kubeconfig", filepath.Join(c.dir, "lab.yaml")).Output()
	c.must(err)
	return string(out)
}

func (c *cluster) drainWorker(m *lab.Machine) node {
	c.t.Helper()
	const pods, budgets = "/api/v1/namespaces/default/pods", "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
	pause := strings.TrimSpace(c.run(m, "sh", "-c", "ctr --namespace=k8s.io images list --quiet | grep -m1 /pause:"))
	for path, object := range map[string]string{
		pods: fmt.Sprintf(`{"metadata": {"name": "app", "labels": {"app": "app"}}, "spec": {"nodeName": %q, "hostNetwork": true,
			"containers": [{"name": "app", "image": %q}]}}`, m.Name, pause),
		budgets: `{"metadata": {"name": "app"}, "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "app"}}}}`,
	} {
		c.await(patience, func(ctx context.Context) error {
			return c.API(ctx, http.MethodPost, path, json.RawMessage(object), nil)
		})
	}
	running := func(ctx context.Context) error {
		var pod corev1.Pod
		if err := c.Get(ctx, pods+"/app", &pod); err != nil || pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			return err
		}
		return fmt.Errorf("the pod is %s", pod.Status.Phase)
	}
	c.await(patience, running)
	const volume = "/var/lib/kubelet/plugins/example.com/a volume"
	c.run(m, "sh", "-ec", `mkdir -p /srv/volume "$0"; echo precious >/srv/volume/data; mount --bind /srv/volume "$0"`, volume)

	admin := c.mintKubeconfig()
	c.runnerLeave(m, "", "", 1, "--kubeconfig")
	c.runnerLeave(m, "--kubeconfig - --timeout=2s", admin, 1, "disruption budget to allow the eviction of default/app.*uncordon.*--force")
	c.must(running(c.ctx))
	if status := c.run(m, "joinery-runner", "status"); !strings.HasPrefix(status, "done") {
		c.t.Errorf("after a drain that failed, the status is %q", status)
	}
	c.deleteObject(budgets + "/app")
	c.runnerLeave(m, "--kubeconfig - --timeout=1m", admin, 0, "evicted default/app")
	if data := c.run(m, "cat", "/srv/volume/data"); data != "precious\n" {
		c.t.Errorf("the volume holds %q", data)
	}
	var left corev1.PodList
	if c.get("/api/v1/pods?fieldSelector=spec.nodeName%3D"+m.Name, &left); len(left.Items) > 0 {
		c.t.Errorf("%s is still bound to the Node", left.Items[0].Name)
	}
	return c.assertLeft(m)
}

func TestLeaveAsLearnerAndWithVirtualIP(t *testing.T) {
	b := newBench(t)
	b.must(b.PreloadKubeVIP(b.ctx))
	vip := lab.WorkerAddress(80).String()
	spec := userdata.NewSpec(3, 0)
	spec.Endpoint, spec.Extra = vip+":6443", "{controlPlane: {virtualIP: {address: "+vip+"}}}"
	c := b.newCluster(spec, t.TempDir())
	c.destroy(c.machine("cp2"))
	cp2 := c.add(lab.MachineSpec{
		Name: "cp2", Address: lab.ControlPlaneAddress(2), Userdata: c.set.ControlPlane, Volumes: map[string]int64{"/var/lib/etcd": 400 << 20},
	}, nil)
	cp1, cp3 := c.machine("cp1"), c.machine("cp3")
	release := c.holdBack(cp3)
	c.start()
	c.cue(cp2, "joinery: done")
	c.cue(cp1, "joinery: done")

	t.Log("a machine that crashed as a learner")
	release()
	c.cue(cp3, addedLearner)
	c.run(cp3, "systemctl", "kill", "--signal=KILL", "joinery")
	c.runnerLeave(cp3, "", "", 0, "removing .* at "+cp3.Address.String())
	c.assertLeft(cp3)
	var leases json.RawMessage
	if c.get("/apis/coordination.k8s.io/v1/namespaces/joinery-system/leases", &leases); strings.Contains(string(leases), "cp3") {
		t.Errorf("its Leases remain: %s", leases)
	}

	t.Log("the holder of the virtual IP, from two voters to one")
	holds := func(m *lab.Machine) bool { return strings.Contains(c.run(m, "ip", "-oneline", "address"), " "+vip+"/") }
	if !holds(cp1) {
		t.Fatal("the founder does not have the address")
	}
	stop, err := cp2.ProbeEndpoint(c.ctx, spec.Endpoint)
	c.must(err)
	c.runnerLeave(cp1, "", "", 0, "handing over the virtual IP")
	c.assertLeft(cp1)
	c.await(patience, func(context.Context) error {
		if holds(cp1) || !holds(cp2) {
			return errors.New("the address has not moved")
		}
		return nil
	})
	c.sleep(2 * time.Second)
	probes := stop()
	t.Logf("the virtual IP: %v", probes)
	// kube-vip's lease lasts 15 s, so a shorter gap shows that it was handed over.
	if probes.LongestGap > 12*time.Second {
		t.Errorf("the address was not handed over: %v", errors.Join(probes.Failures...))
	}

	t.Log("the last one, whose kube-vip is killed with the address still on")
	c.runnerLeave(cp2, "--destroy-cluster", "", 0)
	c.assertLeft(cp2)
	c.run(cp2, "mountpoint", "/var/lib/etcd")
	c.assertDataKept(cp2)
	if holds(cp2) {
		t.Error("the address is still there")
	}
}
