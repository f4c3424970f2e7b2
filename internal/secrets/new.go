package secrets

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"time"

	"github.com/goccy/go-yaml"
	bootstraputil "k8s.io/cluster-bootstrap/token/util"

	"github.com/joinery/joinery/internal/secrets/pki"
)

const (
	// backdate lets a node whose clock is a little behind accept a fresh CA.
	backdate      = time.Hour
	validityYears = 10

	header = `# The keys to a Kubernetes cluster, made by joinery. Whoever reads this file owns the cluster.
# Back it up and keep it out of version control: no machine can join without it.
`
)

// New makes the secrets of a new cluster, which may be founded for window from now.
func New(cluster string, now time.Time, window time.Duration) (*Secrets, error) {
	s := &Secrets{Version: version, Cluster: cluster, FoundUntil: windowEnd(now, window)}
	var err error
	for _, ca := range s.authorities() {
		if *ca.Authority, err = pki.NewAuthority(ca.commonName, now.Add(-backdate), now.AddDate(validityYears, 0, 0)); err != nil {
			return nil, fmt.Errorf("making %s: %w", ca.field, err)
		}
	}
	// RSA, because cloud identity federation accepts nothing else.
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, fmt.Errorf("making the service-account key: %w", err)
	}
	s.ServiceAccountKey = toPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))
	if s.WorkerToken, err = bootstraputil.GenerateBootstrapToken(); err != nil {
		return nil, fmt.Errorf("making the worker token: %w", err)
	}
	return s, s.marshal()
}

func (s *Secrets) marshal() error {
	text, err := yaml.MarshalWithOptions(s, yaml.UseLiteralStyleIfMultiline(true))
	s.text = header + string(text)
	return err
}

func toPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
