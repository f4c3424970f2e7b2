//go:build e2e && linux

package e2e

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const pkiDir = "/etc/kubernetes/pki/"

// The paths are those of kubeadm's own guide, which are also where a stacked etcd's files would go.
var etcdClientFiles = []string{"etcd/ca.crt", "apiserver-etcd-client.crt", "apiserver-etcd-client.key"}

func TestExternalEtcd(t *testing.T) {
	b := newBench(t)
	address := lab.WorkerAddress(9)
	url := fmt.Sprintf("https://%s:2379", address)
	spec := userdata.NewSpec(3, 1)
	// The first endpoint is a member that is down.
	spec.Extra = fmt.Sprintf(`kubeadm: {clusterConfiguration: {etcd: {external: {endpoints: ["https://%s:2379", %q], caFile: %s, certFile: %s, keyFile: %s}}}}`,
		lab.WorkerAddress(8), url, pkiDir+etcdClientFiles[0], pkiDir+etcdClientFiles[1], pkiDir+etcdClientFiles[2])
	c := b.newCluster(spec, t.TempDir())
	c.externalEtcd = true
	program, err := b.EtcdServer(b.ctx)
	b.must(err)
	server, err := b.Create(lab.MachineSpec{Name: "etcd", Address: address, Userdata: []byte("#cloud-config\n{}\n"), Files: map[string]lab.File{"/usr/local/bin/etcd": program}})
	b.must(err)
	c.start()

	t.Log("the certificates come late, and etcd later still")
	b.awaitCloudInit(server)
	for _, cert := range []string{"etcd-ca", "etcd-server", "apiserver-etcd-client"} {
		b.run(server, "kubeadm", "init", "phase", "certs", cert, "--kubernetes-version="+b.Kubernetes)
	}
	giveFiles := func(m *lab.Machine) {
		for _, name := range etcdClientFiles {
			b.must(m.WriteFile(pkiDir+name, b.read(server, pkiDir+name), 0o600))
		}
	}
	for _, m := range c.controlPlanes() {
		c.cue(m, "external-etcd: waiting for the external etcd's certificates")
		giveFiles(m)
	}
	c.cue(c.machine("cp1"), `external-etcd: waiting for the external etcd \(`)
	b.run(server, "systemd-run", "--unit=etcd", "/usr/local/bin/etcd", "--data-dir=/var/lib/etcd", "--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--client-cert-auth", "--trusted-ca-file="+pkiDir+"etcd/ca.crt", "--cert-file="+pkiDir+"etcd/server.crt", "--key-file="+pkiDir+"etcd/server.key")

	t.Log("a control plane loses power halfway")
	cp2 := c.machine("cp2")
	c.cue(cp2, "api-server: started")
	c.assertUnfinished(cp2)
	c.must(cp2.Reboot())
	c.finish()

	for _, m := range c.controlPlanes() {
		for _, path := range []string{"/etc/kubernetes/manifests/etcd.yaml", "/var/lib/etcd/member", pkiDir + "etcd/ca.key"} {
			if _, err := m.Stat(path); err == nil {
				t.Errorf("%s has %s", m.Name, path)
			}
		}
		for _, name := range etcdClientFiles {
			if !bytes.Equal(b.read(m, pkiDir+name), b.read(server, pkiDir+name)) {
				t.Errorf("%s: the user's %s was changed", m.Name, name)
			}
		}
		if manifest := string(b.read(m, "/etc/kubernetes/manifests/kube-apiserver.yaml")); !strings.Contains(manifest, url) {
			t.Errorf("%s: the API server does not use %s", m.Name, url)
		}
	}
	var leases coordinationv1.LeaseList
	c.get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases?fieldSelector=metadata.name%3D"+lockName, &leases)
	if len(leases.Items) != 1 || leases.Items[0].Spec.RenewTime != nil {
		t.Errorf("want one lock that nobody has ever taken, got %+v", leases.Items)
	}

	t.Log("the founder is rebuilt, and another cluster's founder is pointed at the same etcd")
	spec.Kubernetes, spec.Founders = b.Kubernetes, 0
	stranger, err := b.Create(lab.MachineSpec{Name: "stranger", Address: lab.WorkerAddress(7), Userdata: b.generate(spec, t.TempDir()).FirstControlPlane})
	b.must(err)
	founder := c.add(lab.MachineSpec{Name: "cp1", Address: lab.ControlPlaneAddress(1), Userdata: c.set.FirstControlPlane}, c.destroy(c.machine("cp1")))
	giveFiles(stranger)
	giveFiles(founder)
	c.boot(stranger, founder)
	c.cue(stranger, "stopped: the external etcd holds a cluster with another CA")
	c.must(stranger.Destroy())
	c.finish()
	c.assertSaid("the cluster already exists, so this machine joins it", founder)
}
