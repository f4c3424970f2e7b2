//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

func TestLeaveWithExternalEtcd(t *testing.T) {
	b := newBench(t)
	address := lab.WorkerAddress(9)
	url := fmt.Sprintf("https://%s:2379", address)
	spec := userdata.NewSpec(2, 0)
	spec.Extra = fmt.Sprintf("kubeadm: {clusterConfiguration: {etcd: {external: {endpoints: [%q], caFile: %s, certFile: %s, keyFile: %s}}}}",
		url, pkiDir+etcdClientFiles[0], pkiDir+etcdClientFiles[1], pkiDir+etcdClientFiles[2])
	c := b.newCluster(spec, t.TempDir())
	c.externalEtcd = true
	cp1, cp2 := c.machine("cp1"), c.machine("cp2")
	program, err := b.EtcdServer(b.ctx)
	b.must(err)
	server, err := b.Create(lab.MachineSpec{
		Name: "etcd", Address: address, Userdata: []byte("#cloud-config\n{}\n"), Files: map[string]lab.File{"/usr/local/bin/etcd": program},
	})
	b.must(err)
	c.start()
	b.awaitCloudInit(server)
	for _, cert := range []string{"etcd-ca", "etcd-server", "apiserver-etcd-client"} {
		b.run(server, "kubeadm", "init", "phase", "certs", cert, "--kubernetes-version="+b.Kubernetes)
	}
	b.run(server, "systemd-run", "/usr/local/bin/etcd", "--data-dir=/var/lib/etcd", "--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--client-cert-auth", "--trusted-ca-file="+pkiDir+"etcd/ca.crt", "--cert-file="+pkiDir+"etcd/server.crt", "--key-file="+pkiDir+"etcd/server.key")
	var users []string
	for _, name := range etcdClientFiles {
		users = append(users, pkiDir+name)
		for _, m := range c.controlPlanes() {
			b.must(m.WriteFile(pkiDir+name, b.read(server, pkiDir+name), 0o600))
		}
	}
	c.finish()

	stop, err := cp2.ProbeEndpoint(c.ctx, spec.Endpoint)
	c.must(err)
	c.runnerLeave(cp1, "", "", 0, "shutting down", "deleted the Node cp1")
	t.Logf("the endpoint, with no shutdown delay: %v", stop())
	c.assertSameSet("what stays", strings.Fields(c.run(cp1, "find", "/etc/kubernetes", "-type", "f", "!", "-name", ".kubelet-keep")), users)
	c.runnerLeave(cp2, "--force", "", 1, "last control plane.*--destroy-cluster")

	founder := c.nodes[0]
	c.nodes = c.nodes[1:]
	c.assertNodes()
	c.joinAgain(founder)
	c.finish()

	t.Log("the last two leave together")
	c.startLeaving(cp1)
	c.startLeaving(cp2)
	var refused, left []*lab.Machine
	for _, m := range c.controlPlanes() {
		c.cue(m, "resign: started")
		if line := c.cue(m, "clean: started|joinery-runner: "); strings.Contains(line.String(), "this is the last control plane") {
			refused = append(refused, m)
		} else {
			left = append(left, m)
		}
	}
	if len(refused) != 1 {
		t.Fatalf("%d were refused, want 1", len(refused))
	}
	c.destroy(left[0])
	c.finish()
}
