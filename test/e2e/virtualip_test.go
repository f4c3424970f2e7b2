//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const kubeVIPManifest = "/etc/kubernetes/manifests/kube-vip.yaml"

func TestVirtualIP(t *testing.T) {
	b := newBench(t)
	b.must(b.PreloadKubeVIP(b.ctx))
	b.must(b.Balancer.Down())
	dir, vip := t.TempDir(), lab.WorkerAddress(80).String()
	b.must(os.WriteFile(filepath.Join(dir, "once.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: once}}"), 0o600))
	spec := userdata.NewSpec(3, 1)
	spec.Endpoint = vip + ":6443"
	spec.Extra = fmt.Sprintf("{controlPlane: {virtualIP: {address: %s}}, addons: [{name: once, file: once.yaml}]}", vip)
	c := b.newCluster(spec, dir)
	worker := c.machine("w1")
	c.start()

	if founder := c.machine("cp1"); spec.Founders == 0 {
		c.cue(founder, "api-server: started")
		if !strings.Contains(string(c.read(founder, kubeVIPManifest)), "super-admin.conf") {
			t.Error("the founder's kube-vip does not start on super-admin.conf")
		}
	}
	c.finish()
	c.assertKubeVIP()
	founder := c.holderOf(vip)

	t.Log("the machine with the address is lost")
	const once = "/api/v1/namespaces/default/configmaps/once"
	c.get(once, new(corev1.ConfigMap))
	c.deleteObject(once)
	c.destroy(founder)
	lost := time.Now()
	c.await(2*patience, func(ctx context.Context) error {
		_, err := worker.Run(ctx, "kubectl", "--kubeconfig=/etc/kubernetes/kubelet.conf", "--request-timeout=1s", "get", "--raw=/api/v1/nodes/w1")
		return err
	})
	t.Logf("a worker reaches the API again after %.0f s, on %s", time.Since(lost).Seconds(), c.holderOf(vip).Name)

	t.Log("rebuilt from the same userdata, it runs no init, so it has no super-admin.conf")
	rebuilt := c.add(lab.MachineSpec{Name: founder.Name, Address: founder.Address, Userdata: c.set.FirstControlPlane}, nil)
	c.boot(rebuilt)
	c.finish()
	c.assertSaid("the cluster already exists, so this machine joins it", rebuilt)
	c.assertKubeVIP()
	c.holderOf(vip)
	if _, err := rebuilt.Stat("/etc/kubernetes/super-admin.conf"); err == nil {
		t.Error("the rebuilt machine has a super-admin.conf")
	}
	var left corev1.ConfigMapList
	if c.get("/api/v1/namespaces/default/configmaps?fieldSelector=metadata.name%3Donce", &left); len(left.Items) > 0 {
		t.Error("the rebuilt machine applied the add-on again")
	}
}

// assertKubeVIP checks that it runs on admin.conf everywhere, and that no Node goes by the virtual IP.
func (c *cluster) assertKubeVIP() {
	c.t.Helper()
	for _, m := range c.controlPlanes() {
		var pod corev1.Pod
		c.get("/api/v1/namespaces/kube-system/pods/kube-vip-"+m.Name, &pod)
		if path := pod.Spec.Volumes[0].HostPath.Path; path != "/etc/kubernetes/admin.conf" || pod.Status.Phase != corev1.PodRunning {
			c.t.Errorf("%s: kube-vip is %s, on %s", m.Name, pod.Status.Phase, path)
		}
		c.assertAddresses(m, m.Address)
	}
}

// holderOf returns the one control plane that has an address.
func (c *cluster) holderOf(address string) *lab.Machine {
	c.t.Helper()
	holders := slices.DeleteFunc(c.controlPlanes(), func(m *lab.Machine) bool {
		return !strings.Contains(c.run(m, "ip", "-oneline", "address"), " "+address+"/")
	})
	if len(holders) != 1 {
		c.t.Fatalf("%d control planes have %s", len(holders), address)
	}
	return holders[0]
}
