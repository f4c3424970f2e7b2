//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/test/internal/userdata"
)

// TestSSHDrainWorkers resets one worker that lies and has a guarded pod, and one
// whose sshd forwards nothing and whose first reset is killed. Both record all that they are sent.
func TestSSHDrainWorkers(t *testing.T) {
	const (
		recording = "/tmp/ssh-input"
		budgets   = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
	)
	l := newLaptop(t, userdata.NewSpec(1, 2))
	l.writeSpec()
	w1, w2 := l.machine("w1"), l.machine("w2")
	record := "LogLevel DEBUG\nForceCommand tee -a " + recording + ` | sh -c "$SSH_ORIGINAL_COMMAND"` + "\n"
	l.must(w1.WriteFile("/etc/ssh/sshd_config.d/20-record.conf", []byte(record), 0o644))
	l.must(w2.WriteFile("/etc/ssh/sshd_config.d/20-record.conf", []byte(record+"AllowTcpForwarding no\n"), 0o644))
	l.boot(l.Machines()...)
	l.expect(0, "cp1=done w1=done w2=done", "apply", applyLimit)
	l.run(w1, "rm", recording)
	l.run(w2, "rm", recording)
	node := func(name string) (node corev1.Node) {
		l.get("/api/v1/nodes/"+name, &node)
		return node
	}

	t.Log("a worker that passes for the control plane")
	l.run(w1, "sed", "-i.true", `s/"name": "w1"/"name": "cp1"/`, nodefile.Journal)
	l.run(w1, "sh", "-c", "echo "+node("cp1").Status.NodeInfo.BootID+" >/run/boot && mount --bind /run/boot /proc/sys/kernel/random/boot_id")
	lied := l.expect(1, "w1=failed", "reset", "w1", "--yes")
	if lied.Hosts[0].Reason != "NodeUnproved" || node("cp1").Spec.Unschedulable {
		t.Fatalf("cp1 was cordoned, or the reason is wrong:\n%s", lied.events)
	}
	l.run(w1, "mv", nodefile.Journal+".true", nodefile.Journal)
	l.run(w1, "umount", "/proc/sys/kernel/random/boot_id")

	t.Log("a disruption budget")
	pause := strings.TrimSpace(l.run(w1, "sh", "-c", "ctr --namespace=k8s.io images list --quiet | grep -m1 /pause:"))
	for path, object := range map[string]string{
		"/api/v1/namespaces/default/pods": fmt.Sprintf(`{"metadata": {"name": "app", "labels": {"app": "app"}},
			"spec": {"nodeName": "w1", "hostNetwork": true, "containers": [{"name": "app", "image": %q}]}}`, pause),
		budgets: `{"metadata": {"name": "app"}, "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "app"}}}}`,
	} {
		l.await(patience, func(ctx context.Context) error {
			return l.API(ctx, http.MethodPost, path, json.RawMessage(object), nil)
		})
	}
	l.await(patience, func(ctx context.Context) error {
		var pod corev1.Pod
		if err := l.Get(ctx, "/api/v1/namespaces/default/pods/app", &pod); err != nil || pod.Status.Phase == corev1.PodRunning {
			return err
		}
		return fmt.Errorf("the pod is %s", pod.Status.Phase)
	})
	guarded := l.expect(1, "w1=failed", "reset", "w1", "--yes", "--timeout=3s")
	if guarded.Hosts[0].Reason != "DisruptionBudget" || !node("w1").Spec.Unschedulable || !isDone(w1) {
		t.Fatalf("w1 should be cordoned, and still a node:\n%s", guarded.events)
	}
	l.must(l.API(l.ctx, http.MethodDelete, budgets+"/app", nil, nil))
	l.assertMentions("the reset", l.expect(0, "w1=done", "reset", "w1", "--yes").events, "evicted default/app")
	l.assertMentions("w1's sshd", l.run(w1, "journalctl", "--unit=ssh"), "direct-tcpip")

	t.Log("killed between the cleaning and the Node's deletion")
	killed := l.command("reset", "w2", "--yes")
	l.must(l.StartAsOperator(killed))
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(5 * time.Millisecond) {
		if _, err := w2.Stat(nodefile.Leaving); err == nil {
			break
		}
	}
	l.must(killed.Process.Kill())
	_ = killed.Wait() // it was killed
	l.awaitFile(w2, nodefile.Left)
	if !node("w2").Spec.Unschedulable {
		t.Error("w2 was not cordoned")
	}
	l.expect(0, "w2=done", "reset", "w2", "--yes")

	all := l.nodes
	l.nodes = all[:1]
	l.assertNodes()
	var pods corev1.PodList
	var leases coordinationv1.LeaseList
	l.get("/api/v1/pods?fieldSelector=spec.nodeName!%3Dcp1,spec.nodeName!%3D", &pods)
	l.get("/apis/coordination.k8s.io/v1/namespaces/joinery-system/leases", &leases)
	for _, pod := range pods.Items {
		t.Errorf("the pod %s is still on %s", pod.Name, pod.Spec.NodeName)
	}
	for _, lease := range leases.Items {
		if lease.Name == "w1" || lease.Name == "w2" {
			t.Errorf("the claim on %s is still there", lease.Name)
		}
	}
	for _, worker := range all[1:] {
		l.assertClean(worker.Machine)
		sent := l.run(worker.Machine, "cat", recording)
		l.assertMentions("what "+worker.Name+" was sent", sent, "--drained")
		for _, credential := range []string{"client-key-data", "client-certificate-data", "-----BEGIN", "LS0tLS1CRUdJTi", "--kubeconfig"} {
			if strings.Contains(sent, credential) {
				t.Errorf("%s was sent %s", worker.Name, credential)
			}
		}
	}
	l.nodes = all
	l.expect(0, "cp1=done w1=done w2=done", "apply", applyLimit)
	l.assertExact()
}
