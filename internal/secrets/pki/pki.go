// Package pki makes certificate authorities, and the credentials that they sign.
package pki

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"

	"github.com/joinery/joinery/runner/plan"
)

// Authority is a CA, with its key if this machine has it.
type Authority struct {
	Cert *x509.Certificate
	key  crypto.PrivateKey
}

// Parse reads an authority. Its errors never quote the key.
func Parse(a plan.Authority) (*Authority, error) {
	if a.Key != "" {
		pair, err := tls.X509KeyPair([]byte(a.Cert), []byte(a.Key))
		if err != nil {
			return nil, err
		}
		return &Authority{Cert: pair.Leaf, key: pair.PrivateKey}, nil
	}
	cert, err := ParseCert([]byte(a.Cert))
	if err != nil {
		return nil, err
	}
	return &Authority{Cert: cert}, nil
}

// ParseCert reads the first certificate of a PEM file.
func ParseCert(data []byte) (*x509.Certificate, error) {
	block, _ := pem.Decode(data)
	if block == nil {
		return nil, errors.New("no PEM certificate")
	}
	return x509.ParseCertificate(block.Bytes)
}

// Signed reports whether cert comes from this authority, whatever its names and dates.
func (a *Authority) Signed(cert *x509.Certificate) bool {
	return cert.CheckSignatureFrom(a.Cert) == nil
}

// Trust returns a TLS configuration that trusts this authority alone.
func (a *Authority) Trust() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(a.Cert)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}

// Client is like Trust, and mints a certificate for each connection. Those never touch the disk.
func (a *Authority) Client(user string, groups ...string) *tls.Config {
	config := a.Trust()
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		certPEM, keyPEM, err := a.Mint(user, groups...)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certPEM, keyPEM)
		return &pair, err
	}
	return config
}

// PublicKey returns the PEM public half of a PEM private key.
func PublicKey(keyPEM string) ([]byte, error) {
	block, _ := pem.Decode([]byte(keyPEM))
	if block == nil {
		return nil, errors.New("no PEM key")
	}
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	}
	signer, ok := key.(crypto.Signer)
	if err != nil || !ok {
		return nil, errors.New("not a PKCS #1 or PKCS #8 signing key")
	}
	der, err := x509.MarshalPKIXPublicKey(signer.Public())
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}), nil
}
