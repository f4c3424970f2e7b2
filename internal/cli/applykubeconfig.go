package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/secrets/kubeconfig"
)

const kubeconfigFlag = "kubeconfig"

// kubeconfigFile is the file that apply ends with.
type kubeconfigFile struct {
	path   string
	target *target
}

// newKubeconfigFile objects to a file that is in the way before any host is touched.
func newKubeconfigFile(c *cli.Context, t *target) (*kubeconfigFile, error) {
	f := &kubeconfigFile{path: filepath.Join(filepath.Dir(t.file.path), t.spec.Name+".kubeconfig"), target: t}
	if c.IsSet(kubeconfigFlag) {
		if f.path = c.String(kubeconfigFlag); f.path == "" || f.path == stdinName {
			return nil, usagef(c, "--%s needs the name of a file", kubeconfigFlag)
		}
	}
	_, _, err := f.inspect()
	return f, err
}

// inspect mints a new kubeconfig, and says whether the one in the file will do as it is.
func (f *kubeconfigFile) inspect() (admin *kubeconfig.Admin, current bool, err error) {
	admin, err = kubeconfig.Mint(f.target.keys, kubeconfig.Options{Endpoint: f.target.spec.Endpoint, Lifetime: kubeconfig.DefaultLifetime}, time.Now())
	if err != nil {
		return nil, false, err
	}
	inTheWay := fmt.Errorf("%s exists, and is not a file that holds this cluster's kubeconfig alone; move it, or name another with --%s", f.path, kubeconfigFlag)
	switch info, err := os.Lstat(f.path); {
	case errors.Is(err, fs.ErrNotExist):
		return admin, false, nil
	case err != nil:
		return nil, false, err
	case !info.Mode().IsRegular():
		return nil, false, inTheWay
	}
	text, err := os.ReadFile(f.path)
	if err != nil || len(text) == 0 {
		return admin, false, err
	}
	old, err := clientcmd.RESTConfigFromKubeConfig(text)
	if err != nil || !admin.Supersedes(text) {
		return nil, false, inTheWay
	}
	if string(old.CAData) != f.target.keys.CA.Cert {
		return nil, false, fmt.Errorf("%s is for a cluster of this name with other secrets; name its secrets file with --%s, or move the kubeconfig if that cluster is gone", f.path, secretsFlag)
	}
	pair, err := tls.X509KeyPair(old.CertData, old.KeyData)
	return admin, err == nil && old.Host == admin.REST().Host && time.Until(pair.Leaf.NotAfter) > kubeconfig.DefaultLifetime/2, nil
}

// refresh writes the file, unless it has most of its life ahead.
func (f *kubeconfigFile) refresh(c *cli.Context) error {
	admin, current, err := f.inspect()
	if err != nil || current {
		return err
	}
	text, err := admin.Marshal()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.path), 0o700)
	}
	if err == nil {
		err = atomicfile.Write(f.path, text, 0o600)
	}
	if err == nil {
		notef(c, "wrote %s, which works until %s; `joinery kubeconfig` makes others", f.path, admin.Expires.Format(time.RFC3339))
	}
	return err
}
