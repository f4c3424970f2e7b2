package leave

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/machine/kubevip"
	"github.com/joinery/joinery/runner/plan"
)

func folderWith(t *testing.T, files string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for _, name := range strings.Fields(files) {
		if err == nil {
			err = atomicfile.Ensure(filepath.Join(dir, name), []byte(name), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func expectFiles(t *testing.T, dir, want string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, path)
		}
		return err
	})
	if err != nil || !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("the folder has %q (%v), want %s", got, err, want)
	}
}

// kubeadmFiles makes dir kubeadm's folder.
func kubeadmFiles(t *testing.T, dir string) kubeadm.Files {
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(root+"/etc", 0o755), os.Symlink(dir, root+kubeadm.Dir)); err != nil {
		t.Fatal(err)
	}
	return kubeadm.Files{Root: root}
}

func TestCleanKubernetesSparesTheUsersFiles(t *testing.T) {
	const (
		ours  = "admin.conf pki/ca.key pki/.ca.key.123 pki/sa.pub manifests/.kube-apiserver.yaml.held manifests/.kube-vip.yaml.leaving "
		users = "audit.yaml manifests/mine.yaml "
		etcd  = "pki/apiserver-etcd-client.key pki/etcd/ca.crt"
	)
	for ranEtcd, want := range map[bool]string{true: users, false: users + etcd} {
		dir := folderWith(t, ours+users+etcd)
		if err := kubeadmFiles(t, dir).Clean(ranEtcd); err != nil {
			t.Fatal(err)
		}
		expectFiles(t, dir, want)
	}
}

func TestCleanAuthoritiesSparesAnEtcdThatWasThereBefore(t *testing.T) {
	const (
		ours   = "pki/ca.crt pki/ca.key pki/front-proxy-ca.key pki/sa.key pki/sa.pub "
		etcdCA = "pki/etcd/ca.crt pki/etcd/ca.key "
		member = "pki/etcd/peer.key pki/etcd/server.key"
	)
	// Each file holds its own name.
	for cert, want := range map[string]string{"pki/etcd/ca.crt": member, "another": etcdCA + member, "": etcdCA + member} {
		dir := folderWith(t, ours+etcdCA+member)
		secrets := plan.Secrets{CA: plan.Authority{Cert: "pki/ca.crt"}, FrontProxyCA: plan.Authority{Cert: "not written yet"}, EtcdCA: plan.Authority{Cert: cert}}
		if err := kubeadmFiles(t, dir).CleanAuthorities(secrets); err != nil {
			t.Fatal(err)
		}
		expectFiles(t, dir, want)
	}
}

type mounts struct {
	points []string
	busy   string
}

func (m *mounts) Points() ([]string, error) { return slices.Clone(m.points), nil }

func (m *mounts) Unmount(point string) error {
	if point == m.busy || slices.ContainsFunc(m.points, func(p string) bool { return strings.HasPrefix(p, point+"/") }) {
		return syscall.EBUSY
	}
	m.points = slices.DeleteFunc(m.points, func(p string) bool { return p == point })
	return nil
}

func TestCleanKubeletNeverDeletesThroughAMount(t *testing.T) {
	const files = "config.json config.yaml pki/kubelet.key pods/a/volume/data"
	dir := folderWith(t, files)
	link := filepath.Join(t.TempDir(), "kubelet")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	others := []string{"/", dir, dir + "/pods-of-mine"}
	m := &mounts{points: slices.Concat(others, []string{dir + "/pods/a/volume", dir + "/pods/a/volume/inner"}), busy: dir + "/pods/a/volume/inner"}
	if err := cleanKubelet(link, m); err == nil || !strings.Contains(err.Error(), "volume/inner is still mounted") {
		t.Errorf("got %v", err)
	}
	expectFiles(t, dir, files)

	m.busy = ""
	if err := cleanKubelet(link, m); err != nil || !slices.Equal(m.points, others) {
		t.Errorf("got %v, with %q mounted", err, m.points)
	}
	expectFiles(t, dir, "config.json")
}

func TestVirtualIPIsFoundInAHiddenManifest(t *testing.T) {
	own, err := kubevip.Settings{Address: "fd00:0::A", Host: "fd00::1"}.Manifest()
	if err != nil {
		t.Fatal(err)
	}
	for manifest, want := range map[string]string{
		string(own): "fd00::a",
		"spec: {containers: [{env: [{name: port, value: 6443}, {value: 192.0.2.7, name: vip_address}]}]}": "192.0.2.7",
		"spec: {containers: [{env: [{name: address, value: api.example}]}]}":                              "",
	} {
		pod := kubevip.File(filepath.Join(t.TempDir(), "kube-vip.yaml"))
		if err := os.WriteFile(string(pod), []byte(manifest), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := pod.Hide(); err != nil || pod.Address() != want {
			t.Errorf("got %q (%v), want %q", pod.Address(), err, want)
		}
		expectFiles(t, filepath.Dir(string(pod)), ".kube-vip.yaml.leaving")
	}
}
