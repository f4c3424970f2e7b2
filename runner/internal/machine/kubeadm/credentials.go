package kubeadm

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/plan"
)

// Dir is kubeadm's folder, /etc/kubernetes.
type Dir string

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// BootstrapKubeconfig is the path of the credentials with which the kubelet asks for its own.
func (d Dir) BootstrapKubeconfig() string { return d.path("bootstrap-kubelet.conf") }

// What kubeadm makes on a control plane from the CAs, and can make again.
var (
	leafCerts = []string{"pki/apiserver", "pki/apiserver-kubelet-client", "pki/front-proxy-client"}
	// With an external etcd, any of these that exists is the user's.
	etcdCerts   = []string{"pki/apiserver-etcd-client", "pki/etcd/server", "pki/etcd/peer", "pki/etcd/healthcheck-client"}
	kubeconfigs = []string{"admin.conf", "controller-manager.conf", "scheduler.conf"}
)

// Owner returns a file that shows this machine to be part of a cluster already, or nothing.
func (d Dir) Owner(ca *pki.Authority) string {
	for _, name := range []string{"kubelet.conf", "admin.conf", "manifests/kube-apiserver.yaml", "manifests/etcd.yaml"} {
		if exists(d.path(name)) {
			return d.path(name)
		}
	}
	if data, err := os.ReadFile(d.path("pki/ca.crt")); err == nil {
		if cert, err := pki.ParseCert(data); err == nil && !cert.Equal(ca.Cert) {
			return d.path("pki/ca.crt")
		}
	}
	return ""
}

// WriteSecrets puts this role's share of the cluster's secrets where kubeadm expects them.
func (d Dir) WriteSecrets(secrets plan.Secrets) error {
	var publicKey []byte
	if secrets.ServiceAccountKey != "" {
		var err error
		if publicKey, err = pki.PublicKey(secrets.ServiceAccountKey); err != nil {
			return err
		}
	}
	for name, content := range map[string]string{
		"ca.crt": secrets.CA.Cert, "ca.key": secrets.CA.Key,
		"front-proxy-ca.crt": secrets.FrontProxyCA.Cert, "front-proxy-ca.key": secrets.FrontProxyCA.Key,
		"etcd/ca.crt": secrets.EtcdCA.Cert, "etcd/ca.key": secrets.EtcdCA.Key,
		"sa.pub": string(publicKey), "sa.key": secrets.ServiceAccountKey,
	} {
		if content == "" {
			continue
		}
		mode := fs.FileMode(0o644)
		if filepath.Ext(name) == ".key" {
			mode = 0o600
		}
		if err := atomicfile.Ensure(d.path("pki/"+name), []byte(content), mode); err != nil {
			return err
		}
	}
	return nil
}

// Intact reports whether a control plane has all its certificates and kubeconfigs, whole.
func (d Dir) Intact(runsEtcd bool) bool { return len(d.unusable(runsEtcd)) == 0 }

// RemoveDamaged removes half-written certificates and kubeconfigs, on which
// kubeadm would fail for good, and returns their paths.
func (d Dir) RemoveDamaged(runsEtcd bool) (removed []string, err error) {
	return removeAll(d.unusable(runsEtcd))
}

func removeAll(paths []string) (removed []string, err error) {
	for _, path := range paths {
		if err := os.Remove(path); err == nil {
			removed = append(removed, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
	}
	return removed, nil
}

func (d Dir) unusable(runsEtcd bool) (paths []string) {
	certs := leafCerts
	if runsEtcd {
		certs = slices.Concat(leafCerts, etcdCerts)
	}
	for _, name := range certs {
		cert, key := d.path(name+".crt"), d.path(name+".key")
		if _, err := tls.LoadX509KeyPair(cert, key); err != nil {
			paths = append(paths, cert, key)
		}
	}
	for _, name := range kubeconfigs {
		if data, _ := os.ReadFile(d.path(name)); !holdsKey(data) {
			paths = append(paths, d.path(name))
		}
	}
	// A joiner has neither of these at first, and kubelet.conf comes to refer to another file.
	for _, name := range []string{"super-admin.conf", "kubelet.conf"} {
		if data, err := os.ReadFile(d.path(name)); err == nil && !holdsKey(data) && field(data, "client-key") == "" {
			paths = append(paths, d.path(name))
		}
	}
	return paths
}

// holdsKey tests a kubeconfig's credentials, which are the last thing in it.
func holdsKey(kubeconfig []byte) bool {
	cert, _ := base64.StdEncoding.DecodeString(field(kubeconfig, "client-certificate-data"))
	key, _ := base64.StdEncoding.DecodeString(field(kubeconfig, "client-key-data"))
	_, err := tls.X509KeyPair(cert, key)
	return err == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
