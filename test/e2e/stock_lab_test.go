//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/test/internal/cache"
	"github.com/joinery/joinery/test/internal/lab"
)

// These scripts do by hand what the publishers' pages say. They take the two mirrors and the version of Kubernetes.
const (
	installWithApt = `
cp /root/ca.crt /usr/local/share/ca-certificates/ && update-ca-certificates
kubernetes=$1/core:/stable:/v${3%.*}/deb
curl -fsS "$kubernetes/Release.key" >/etc/apt/keyrings/kubernetes.asc
curl -fsS "$2/linux/debian/gpg" >/etc/apt/keyrings/docker.asc
echo "deb [signed-by=/etc/apt/keyrings/kubernetes.asc] $kubernetes/ /" >/etc/apt/sources.list.d/kubernetes.list
echo "deb [signed-by=/etc/apt/keyrings/docker.asc] $2/linux/debian bookworm stable" >/etc/apt/sources.list.d/docker.list
apt-get update --error-on=any
apt-get install --yes containerd.io cri-tools "kubelet=$3-1.1" kubeadm
`
	installWithDNF = `
cp /root/ca.crt /etc/pki/ca-trust/source/anchors/ && update-ca-trust
repository() { printf '[%s]\nbaseurl=%s\ngpgkey=%s\ngpgcheck=1\nrepo_gpgcheck=%s\n' "$@" >"/etc/yum.repos.d/$1.repo"; }
kubernetes=$1/core:/stable:/v${3%.*}/rpm
repository kubernetes "$kubernetes" "$kubernetes/repodata/repomd.xml.key" 1
repository docker "$2/linux/centos/\$releasever/\$basearch/stable" "$2/linux/centos/gpg" 1
dnf install --assumeyes containerd.io cri-tools "kubelet-$3" kubeadm
`
)

func TestLabStockApt(t *testing.T) { installByHand(t, cache.Debian(), installWithApt) }

func TestLabStockDNF(t *testing.T) { installByHand(t, cache.DNF, installWithDNF) }

func installByHand(t *testing.T, system cache.System, script string) {
	b := newStockBench(t, system)
	depot := b.depot
	m, err := b.Create(lab.MachineSpec{
		Name: "w1", Address: lab.WorkerAddress(1), Files: map[string]lab.File{"/root/ca.crt": {Data: []byte(depot.CA)}},
	})
	b.must(err)
	b.assertStock(m)
	b.must(m.Boot())
	b.awaitCloudInit(m)
	if _, err := m.Run(b.ctx, "curl", "-fsS", lab.KubernetesMirror); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("want the mirror's CA to be unknown at first, got %v", err)
	}

	b.run(m, "sh", "-ec", script, "sh", lab.KubernetesMirror, lab.ContainerdMirror, b.Kubernetes)
	if version := b.run(m, "kubelet", "--version"); !strings.HasSuffix(version, " v"+b.Kubernetes+"\n") {
		t.Errorf("the kubelet is %s", version)
	}
	if _, err := m.Run(b.ctx, "kubeadm", "version"); err == nil || !strings.Contains(err.Error(), "not the version asked for") {
		t.Errorf("want the newer kubeadm when none is pinned, got %v", err)
	}
	b.run(m, "sh", "-ec", "modprobe overlay; modprobe br_netfilter; iptables --list; systemctl start containerd")
	crictl := []string{"crictl", "--runtime-endpoint=unix:///run/containerd/containerd.sock", "version"}
	if _, err := m.Run(b.ctx, crictl...); err == nil || !strings.Contains(err.Error(), "unknown service") {
		t.Errorf("want CRI to be disabled, got %v", err)
	}

	image := lab.RegistryName + "/library/busybox:lab"
	b.run(m, "ctr", "images", "pull", image)
	if said := b.run(m, "ctr", "run", "--rm", image, "hello", "sh", "-c", "echo hello"); said != "hello\n" {
		t.Errorf("the container said %q", said)
	}

	proxy, err := depot.StartProxy(b.ctx)
	b.must(err)
	rule, err := depot.BlockDirect()
	b.must(err)
	b.assertBlocked(rule, m)
	b.run(m, "curl", "-fsS", "--proxy", lab.ProxyURL, "https://"+lab.RegistryName+"/v2/")
	if targets, err := proxy.Targets(); err != nil || targets[lab.RegistryName+":443"] != 1 {
		t.Errorf("the proxy was asked for %v (%v)", targets, err)
	}
}
