package kubeadm

import (
	"crypto/tls"
	"errors"
	"os"

	"github.com/joinery/joinery/internal/atomicfile"
)

// KubeletDir is where the kubelet keeps its state.
const KubeletDir = "/var/lib/kubelet"

// KubeletCert returns the kubelet's own client certificate. kubelet.conf alone
// proves nothing: it is written before that certificate is asked for.
func (d Dir) KubeletCert() (*tls.Certificate, error) {
	data, err := os.ReadFile(d.path("kubelet.conf"))
	if err != nil {
		return nil, err
	}
	pair, err := tls.LoadX509KeyPair(field(data, "client-certificate"), field(data, "client-key"))
	return &pair, err
}

// RemoveDamagedServingCert removes the kubelet's self-signed certificate if it is
// half written. The kubelet makes one that is missing, and dies on one that is damaged.
func RemoveDamagedServingCert() (removed []string, err error) {
	cert, key := KubeletDir+"/pki/kubelet.crt", KubeletDir+"/pki/kubelet.key"
	if _, err := tls.LoadX509KeyPair(cert, key); err != nil {
		return removeAll([]string{cert, key})
	}
	return nil, nil
}

// Sync flushes what kubeadm and the kubelet wrote, since they do not.
func (d Dir) Sync() error {
	return errors.Join(
		atomicfile.SyncTree(string(d)),
		atomicfile.SyncTree(KubeletDir+"/pki"),
		atomicfile.Sync(KubeletDir+"/config.yaml", KubeletDir+"/instance-config.yaml", KubeletDir+"/kubeadm-flags.env", KubeletDir),
	)
}
