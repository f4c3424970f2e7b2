//go:build e2e && linux

package e2e

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/joinery/joinery/test/internal/cache"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// The runner waits for cloud-init, so whatever is newer than this stamp is the runner's work.
const (
	stampBeforeRunner = `
cloudConfig:
  runcmd:
    - systemctl start containerd; systemctl show --property=InvocationID containerd >/run/stamp
`
	listChanges = `find /etc /usr /opt /var/lib/dpkg/ /var/lib/apt -cnewer /run/stamp ! -type d`
)

func TestHostThatIsReadyIsLeftAlone(t *testing.T) {
	spec := userdata.NewSpec(1, 2)
	spec.Extra = stampBeforeRunner + `
host: {install: auto}
hooks:
  before:
    - run: ` + listChanges + ` >/run/changed
`
	c := newCluster(t, spec)
	const config = "/etc/containerd/config.toml"
	original := string(c.read(c.machine("cp1"), config))
	// w2 lacks one thing, and has to ask the cluster to know it.
	lacking := c.machine("w2")
	withoutDriver, _, _ := strings.Cut(original, `[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]`)
	c.write(lacking, config, withoutDriver)
	c.boot(c.Machines()...)
	c.awaitDone()
	c.assertExact()

	for _, m := range c.Machines() {
		if changed := c.read(m, "/run/changed"); len(changed) > 0 {
			t.Errorf("the runner changed on %s:\n%s", m.Name, changed)
		}
		restarted := c.run(m, "systemctl", "show", "--property=InvocationID", "containerd") != string(c.read(m, "/run/stamp"))
		if now := string(c.read(m, config)); restarted != (m == lacking) || strings.TrimSpace(now) != strings.TrimSpace(original) && m != lacking {
			t.Errorf("on %s containerd was restarted: %t, and has:\n%s", m.Name, restarted, now)
		}
		t.Logf("%s: the host's steps took %s", m.Name, m.Console.Lines("before")[0].Time.Sub(m.Console.Lines("host: started")[0].Time))
	}
	var got, want any
	edited := c.read(lacking, config)
	c.must(toml.Unmarshal(edited, &got))
	c.must(toml.Unmarshal([]byte(original), &want))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("want w2's own settings with systemd's cgroups added, got:\n%s", edited)
	}
	if kept := string(c.read(lacking, config+".before-joinery")); kept != withoutDriver {
		t.Errorf("want a copy of w2's own file, got:\n%s", kept)
	}
	c.assertSaid("containerd is version 1.6.20; its makers recommend", c.Machines()...)
}

// Ubuntu's containerd has no configuration file, and Debian's is built to look for CNI plugins in its own folder.
func TestHostWithoutAContainerdConfiguration(t *testing.T) {
	const config = "/etc/containerd/config.toml"
	spec := userdata.NewSpec(1, 1)
	spec.Extra = `host: {install: auto, registryMirrors: {docker.io: ["https://` + lab.RegistryName + `"]}}`
	c := newCluster(t, spec)
	m := c.machine("w1")
	c.must(m.Remove(config))
	c.write(m, "/opt/cni/bin/loopback", "")
	c.write(m, "/var/lib/joinery/unconfigured", "") // as after an installation
	c.start()
	c.finish()
	effective := c.run(m, "containerd", "config", "dump")
	for _, want := range []string{"SystemdCgroup = true", `bin_dir = "/opt/cni/bin"`, `config_path = "/etc/containerd/certs.d"`} {
		if !strings.Contains(effective, want) {
			t.Errorf("containerd lacks %s. Its file is:\n%s", want, c.read(m, config))
		}
	}
}

func TestHostNeverListsAllThatIsMissing(t *testing.T) {
	b := newStockBench(t, cache.Debian())
	spec := userdata.NewSpec(1, 0)
	spec.Extra = "cloudConfig: {runcmd: [touch /run/stamp]}\n"
	c := b.newCluster(spec, t.TempDir())
	m := c.machine("cp1")
	c.boot(m)
	c.cue(m, regexp.QuoteMeta("host: waiting for what this machine lacks: containerd, kubelet, kubeadm, kubectl, kubernetes-cni, "+
		"net.ipv4.ip_forward=1, net.bridge.bridge-nf-call-iptables=1; host.install is never"))
	c.assertStock(m)
	if changed, asked := c.run(m, "sh", "-c", listChanges), b.depot.Mirror.Requests(); changed != "" || len(asked) > 0 {
		t.Errorf("the runner changed %q and asked the mirror for %v", changed, asked)
	}
}

// Each machine's spec expects a key that is not the one that signed the Kubernetes repository.
func TestHostRefusesAnotherKey(t *testing.T) {
	for name, system := range map[string]cache.System{"apt": cache.Debian(), "dnf": cache.DNF} {
		t.Run(name, func(t *testing.T) {
			b := newStockBench(t, system)
			right, other := b.depot.KubernetesKey, b.depot.ContainerdKey
			machine := func(name string, number int, key string) *lab.Machine {
				spec := b.spec(1, 1)
				spec.Kubernetes = b.Kubernetes
				spec.Extra = strings.Replace(spec.Extra, `, fingerprint: "`+right.Fingerprint+`"`, key, 1)
				m, err := b.Create(lab.MachineSpec{Name: name, Address: lab.WorkerAddress(number), Userdata: b.generate(spec, t.TempDir()).ControlPlane})
				b.must(err)
				return m
			}
			unpinned := machine("w1", 1, "")
			mistaken := machine("w2", 2, `, key: "`+strings.ReplaceAll(other.Armoured, "\n", `\n`)+`"`)
			b.must(lab.Boot(unpinned, mistaken))

			b.cue(unpinned, "to serve the expected key: its fingerprint is "+right.Fingerprint+", not DE15B144")
			b.cue(mistaken, "packages: attempt 1 failed: the package repository's signing key")
			for _, m := range b.Machines() {
				if programsOf(m) > 0 {
					t.Errorf("%s installed something", m.Name)
				}
			}
		})
	}
}
