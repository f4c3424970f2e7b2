package cluster

import (
	"cmp"
	"errors"
	"time"

	"github.com/joinery/joinery/internal/secrets/kubeconfig"
)

// KubeconfigOptions say what to mint.
type KubeconfigOptions struct {
	// Lifetime is 24 hours if zero. A certificate cannot be revoked, so keep it short.
	Lifetime time.Duration
	// SuperAdmin bypasses RBAC.
	SuperAdmin bool
}

// Kubeconfig is an administrator's credentials.
type Kubeconfig struct {
	// Expires is never later than the CA's own end.
	Expires time.Time

	admin *kubeconfig.Admin
}

// Kubeconfig mints new credentials, offline.
func (c *Cluster) Kubeconfig(o KubeconfigOptions) (*Kubeconfig, error) {
	if o.Lifetime < 0 {
		return nil, errors.New("the lifetime is negative; leave it zero for 24 hours")
	}
	admin, err := kubeconfig.Mint(c.keys, kubeconfig.Options{
		Endpoint: c.spec.Endpoint, Lifetime: cmp.Or(o.Lifetime, kubeconfig.DefaultLifetime), SuperAdmin: o.SuperAdmin,
	}, time.Now())
	if err != nil {
		return nil, err
	}
	return &Kubeconfig{Expires: admin.Expires, admin: admin}, nil
}

// Marshal returns the file, which holds a private key.
func (k *Kubeconfig) Marshal() ([]byte, error) { return k.admin.Marshal() }

// Supersedes reports whether nothing is lost if k replaces a file: that is empty, or an
// earlier kubeconfig for this cluster alone.
func (k *Kubeconfig) Supersedes(file []byte) bool { return k.admin.Supersedes(file) }
