package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"github.com/joinery/joinery/runner/plan"
)

// lifetime leaves room for a clock that is some hours behind the cluster's.
const lifetime = 12 * time.Hour

// NewAuthority makes a CA that signs itself.
func NewAuthority(commonName string, from, until time.Time) (plan.Authority, error) {
	cert, key, err := issue(&x509.Certificate{
		Subject:               pkix.Name{CommonName: commonName},
		DNSNames:              []string{commonName},
		NotBefore:             from,
		NotAfter:              until,
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
	}, nil)
	return plan.Authority{Cert: string(cert), Key: string(key)}, err
}

// Mint returns a short-lived client certificate and its key, in PEM.
func (a *Authority) Mint(user string, groups ...string) (certPEM, keyPEM []byte, err error) {
	return a.MintUntil(time.Now().Add(lifetime), user, groups...)
}

// MintUntil is like Mint, for a certificate that ends at a given time.
func (a *Authority) MintUntil(end time.Time, user string, groups ...string) (certPEM, keyPEM []byte, err error) {
	return issue(a.client(end, user, groups...), a)
}

// Server returns the TLS configuration of a server at hosts. Its key never touches the disk.
func (a *Authority) Server(name string, hosts ...string) (*tls.Config, error) {
	template := a.client(a.Cert.NotAfter, name)
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	certPEM, keyPEM, err := issue(template, a)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	return &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: a.Trust().RootCAs, MinVersion: tls.VersionTLS12}, err
}

// TryOut signs a certificate like kubeadm's, for a server too if one is named, and verifies it as
// Kubernetes and etcd would. A company's CA often has constraints that show only then.
func (a *Authority) TryOut(serverName string, now time.Time) error {
	template := a.client(a.Cert.NotAfter, "trial")
	if serverName != "" {
		template.DNSNames = []string{serverName}
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	certPEM, _, err := issue(template, a)
	if err != nil {
		return err
	}
	trial, err := ParseCert(certPEM)
	if err != nil {
		return err
	}
	// Given several usages, Verify is content with any one.
	for _, usage := range template.ExtKeyUsage {
		if _, err := trial.Verify(x509.VerifyOptions{Roots: a.Trust().RootCAs, CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{usage}}); err != nil {
			return err
		}
	}
	return nil
}

func (a *Authority) client(end time.Time, user string, groups ...string) *x509.Certificate {
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: user, Organization: groups},
		// Valid from the CA's start, so that a clock that is ahead does no harm.
		NotBefore:   a.Cert.NotBefore,
		NotAfter:    end,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
}

// issue makes a key and its certificate, which signs itself if there is no issuer.
func issue(template *x509.Certificate, issuer *Authority) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if issuer == nil {
		issuer = &Authority{template, key}
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, issuer.Cert, key.Public(), issuer.key)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}), nil
}
