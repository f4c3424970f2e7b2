//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	clusterapi "github.com/joinery/joinery/cluster"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/test/internal/userdata"
)

const progressLeases = "/apis/coordination.k8s.io/v1/namespaces/" + progress.Namespace + "/leases"

// w2's kubelet is broken. w3 stops before there is a cluster to tell. w1 has a Node, but is not done.
func TestStatusNamesTheStuck(t *testing.T) {
	spec := userdata.NewSpec(1, 2)
	spec.Pools = append(spec.Pools, userdata.Pool{Name: "plain", Count: 1})
	spec.Extra = `hooks: {after: [{run: "test ! -e /root/unhealthy"}]}`
	c := newCluster(t, spec)
	hooked, broken, taken := c.machine("w1"), c.machine("w2"), c.machine("w3")
	c.write(hooked, "/root/unhealthy", "")
	c.write(broken, "/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--no-such-flag\n")
	c.write(taken, "/etc/kubernetes/kubelet.conf", "another cluster's")

	c.assertAnswer(c.ask("status"), 1, "the API at .* check that a control plane is up")
	early := c.startAsking("wait", "--timeout", "8m")
	c.start()
	c.cue(taken, "stopped: this machine already belongs to a cluster")
	c.assertUnfinished(c.machine("cp1"))
	c.cue(broken, "kubelet-start: attempt . failed: the kubelet does not stay up")
	c.assertStatusSays(map[string]string{"cp1": "", "w1": "after hook 1: exit status 1", "w2": "the kubelet does not stay up", "w3": "already belongs"})

	diagnosis := []string{
		"^control-plane: 1 of 1, general: 0 of 2, plain: 0 of 1$",
		"^  w1: running at after-hooks: .*after hook 1: exit status 1",
		"^  w2: running at kubelet-start: .*the kubelet does not stay up: .*flag",
		"^  w3: stopped at host: this machine already belongs to a cluster",
		`^w1 +10.77.0.21 +worker/general +v` + c.Kubernetes,
	}
	c.assertAnswer(c.ask("status"), 0, diagnosis...)
	c.assertAnswer(c.ask("wait", "--timeout", "3s"), 1, append(diagnosis, "^joinery: gave up after 3s: .*general: 0 of 2")...)
	c.assertAnotherDayClearsRecords()

	c.must(hooked.Remove("/root/unhealthy"))
	c.must(broken.Remove("/etc/default/kubelet"))
	c.run(taken, "sh", "-c", "rm /etc/kubernetes/kubelet.conf && systemctl restart joinery")
	c.assertAnswer(early(), 0, "the API at .* closes the connection", "w2: running at kubelet-start", "general: 2 of 2, plain: 1 of 1", "^lab matches the spec")
	for _, n := range c.nodes {
		if !isDone(n.Machine) {
			t.Errorf("wait returned before %s was done", n.Name)
		}
	}
	c.finish()
	c.assertNoRecordInLeases()

	t.Log("as the first release leaves a cluster: with no records")
	for _, n := range c.nodes {
		patch := map[string]map[string]map[string]*string{"metadata": {"annotations": {progress.Key: nil}}}
		c.must(c.API(c.ctx, http.MethodPatch, "/api/v1/nodes/"+n.Name, patch, nil))
	}
	c.assertAnswer(c.ask("status"), 0, "^control-plane: 1 of 1, general: 2 of 2, plain: 1 of 1$", "^w3 .* worker/plain .* -$", "^lab matches")
}

// While control planes join, status shows who holds the lock.
func TestStatusShowsTheLock(t *testing.T) {
	c := newCluster(t, userdata.NewSpec(2, 0))
	joiner := c.machine("cp2")
	waiting := c.startAsking("wait", "--timeout", "4m")
	c.start()
	c.cue(joiner, addedLearner)
	c.must(joiner.Freeze())
	c.assertAnswer(c.ask("status"), 0, "^join lock: held by cp2$", "^control-plane: 1 of 2$", "^cp2 +10.77.0.12 +control-plane .* running")
	c.must(joiner.Thaw())
	c.assertAnswer(waiting(), 0, "^join lock: free$", "^control-plane: 2 of 2$")
	c.finish()

	for flag, want := range map[string]string{"--lifetime=1h": "kubeadm:cluster-admins", "--super-admin": "system:masters"} {
		minted := c.ask("kubeconfig", flag)
		c.assertAnswer(minted, 0)
		c.must(joiner.WriteFile("/root/minted", []byte(minted.stdout), 0o600))
		said := c.run(joiner, "sh", "-ec", "export KUBECONFIG=/root/minted; kubectl auth whoami; kubectl auth can-i '*' '*'")
		if !strings.Contains(said, want) {
			t.Errorf("with %s, kubectl says %s", flag, said)
		}
	}
}

// assertStatusSays waits until each machine's problem holds its text, or is empty if that is.
func (c *cluster) assertStatusSays(problems map[string]string) {
	c.t.Helper()
	c.await(time.Minute, func(context.Context) error {
		report := c.statusReport()
		for name, text := range problems {
			if !slices.ContainsFunc(report.Machines, func(m clusterapi.Machine) bool {
				return m.Name == name && strings.Contains(m.Problem, text) && (text == "") == (m.Problem == "")
			}) {
				c.sleep(time.Second)
				return fmt.Errorf("status does not say %q of %s: %+v", text, name, report)
			}
		}
		return nil
	})
}

// assertAnotherDayClearsRecords ages the owner of today's records, and has w2 write again.
func (c *cluster) assertAnotherDayClearsRecords() {
	c.t.Helper()
	var list coordinationv1.LeaseList
	c.get(progressLeases, &list)
	i := slices.IndexFunc(list.Items, func(l coordinationv1.Lease) bool { return strings.Contains(l.Annotations[progress.Key], `"name":"w3"`) })
	if i < 0 || len(list.Items[i].OwnerReferences) != 1 {
		c.t.Fatalf("w3 has no record with an owner: %+v", list.Items)
	}
	patch := struct {
		Spec coordinationv1.LeaseSpec `json:"spec"`
	}{coordinationv1.LeaseSpec{HolderIdentity: new("2000-01-01")}}
	c.must(c.API(c.ctx, http.MethodPatch, progressLeases+"/"+list.Items[i].OwnerReferences[0].Name, patch, nil))
	c.run(c.machine("w2"), "systemctl", "restart", "joinery")
	c.await(time.Minute, func(context.Context) error {
		var names []string
		for _, m := range c.statusReport().Machines {
			names = append(names, m.Name)
		}
		if !slices.Equal(names, []string{"cp1", "w1", "w2"}) {
			c.sleep(time.Second)
			return fmt.Errorf("status knows %v; want the stopped w3 forgotten, and the live w2 not", names)
		}
		return nil
	})
}

func (c *cluster) assertNoRecordInLeases() {
	c.t.Helper()
	c.await(10*time.Second, func(ctx context.Context) error {
		var list metav1.PartialObjectMetadataList
		err := c.Get(ctx, progressLeases, &list)
		for _, lease := range list.Items {
			if !strings.HasPrefix(lease.Name, "progress-day-") {
				err = errors.Join(err, fmt.Errorf("the Lease %s is left: %s", lease.Name, lease.Annotations))
			}
		}
		return err
	})
}
