//go:build linux

package sshtest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"testing"

	"golang.org/x/crypto/ssh"
)

// Key is a new private key.
type Key struct {
	ssh.MultiAlgorithmSigner
	Private crypto.PrivateKey
	t       *testing.T
}

// NewKey takes the type of an Ed25519, a P-256 or an RSA key.
func NewKey(t *testing.T, keyType string) Key {
	t.Helper()
	k := Key{t: t}
	var err error
	switch keyType {
	case ssh.KeyAlgoRSA:
		k.Private, err = rsa.GenerateKey(rand.Reader, 2048)
	case ssh.KeyAlgoECDSA256:
		k.Private, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	default:
		_, k.Private, err = ed25519.GenerateKey(rand.Reader)
	}
	k.must(err)
	signer, err := ssh.NewSignerFromKey(k.Private)
	k.must(err)
	k.MultiAlgorithmSigner = signer.(ssh.MultiAlgorithmSigner)
	return k
}

// File returns the key as ssh-keygen would write it, encrypted unless the passphrase is empty.
func (k Key) File(passphrase string) string {
	block, err := ssh.MarshalPrivateKey(k.Private, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(k.Private, "", []byte(passphrase))
	}
	k.must(err)
	return string(pem.EncodeToMemory(block))
}

// Certify signs another key, for a user or a host of that name.
func (k Key) Certify(other Key, certType uint32, name string) *ssh.Certificate {
	certificate := &ssh.Certificate{Key: other.PublicKey(), CertType: certType, ValidPrincipals: []string{name}, ValidBefore: ssh.CertTimeInfinity}
	k.must(certificate.SignCert(rand.Reader, k))
	return certificate
}

func (k Key) must(err error) {
	if err != nil {
		k.t.Fatal(err)
	}
}
