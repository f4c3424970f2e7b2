package leave

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/plan"
)

// What kubeadm, the kubelet and the runner make. They are named one by one, because
// users keep files of their own in the same folders, and may need them to join again.
var (
	kubernetesFiles = strings.Fields(`
		manifests/kube-apiserver.yaml manifests/kube-controller-manager.yaml manifests/kube-scheduler.yaml manifests/kube-vip.yaml
		admin.conf super-admin.conf controller-manager.conf scheduler.conf kubelet.conf bootstrap-kubelet.conf`)
	keyPairs     = strings.Fields("ca sa front-proxy-ca front-proxy-client apiserver apiserver-kubelet-client")
	etcdKeyPairs = strings.Fields("apiserver-etcd-client etcd/ca etcd/server etcd/peer etcd/healthcheck-client")
	kubeletFiles = strings.Fields(`
		config.yaml instance-config.yaml kubeadm-flags.env pki pods plugins plugins_registry pod-resources device-plugins checkpoints
		cpu_manager_state memory_manager_state dra_manager_state allocated_pods_state actuated_pods_state pod_status_manager_state`)
)

// cleanKubernetes removes manifests, kubeconfigs and keys from kubeadm's folder.
// Unless the machine ran etcd, the files for that are the user's.
func cleanKubernetes(dir string, ranEtcd bool) error {
	names, pairs := kubernetesFiles, keyPairs
	if ranEtcd {
		names, pairs = slices.Concat(names, []string{"manifests/etcd.yaml"}), slices.Concat(pairs, etcdKeyPairs)
	}
	for _, name := range names {
		if err := atomicfile.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return removePairs(dir, pairs)
}

// cleanAuthorities removes what preflight wrote of the secrets, on a machine that got no
// further. Any other key is somebody else's, such as those of an etcd that the runner refused to touch.
func cleanAuthorities(dir string, secrets plan.Secrets) error {
	pairs := []string{"sa"}
	for pair, want := range map[string]string{"ca": secrets.CA.Cert, "front-proxy-ca": secrets.FrontProxyCA.Cert, "etcd/ca": secrets.EtcdCA.Cert} {
		cert, err := os.ReadFile(filepath.Join(dir, "pki", pair+".crt"))
		// A crash may have come between the key and its certificate.
		if want != "" && (string(cert) == want || errors.Is(err, fs.ErrNotExist)) {
			pairs = append(pairs, pair)
		}
	}
	return removePairs(dir, pairs)
}

func removePairs(dir string, pairs []string) error {
	for _, pair := range pairs {
		path := filepath.Join(dir, "pki", pair)
		if err := atomicfile.Remove(path+".key", path+".crt", path+".pub"); err != nil {
			return err
		}
	}
	return nil
}

// Mounts is the kernel's table of mounts.
type Mounts interface {
	// Points lists the mount points, oldest first.
	Points() ([]string, error)
	Unmount(point string) error
}

// cleanKubelet removes the kubelet's state. Nothing is deleted while anything is
// mounted in it, since that would empty a pod's volume.
func cleanKubelet(dir string, mounts Mounts) error {
	dir, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	mounted := func() ([]string, error) {
		points, err := mounts.Points()
		return slices.DeleteFunc(points, func(point string) bool {
			return !slices.ContainsFunc(kubeletFiles, func(name string) bool { return strings.HasPrefix(point+"/", filepath.Join(dir, name)+"/") })
		}), err
	}
	points, err := mounted()
	if err != nil {
		return err
	}
	refusals := map[string]error{}
	for _, point := range slices.Backward(points) {
		refusals[point] = mounts.Unmount(point)
	}
	if points, err = mounted(); err != nil {
		return err
	} else if len(points) > 0 {
		point := points[len(points)-1]
		return event.Fail("StillMounted", fmt.Sprintf("%s is still mounted (%v)", point, refusals[point]), "end what uses it, or reboot, then leave again")
	}
	for _, name := range kubeletFiles {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return atomicfile.Sync(dir)
}
