//go:build linux

package sshconn

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/joinery/joinery/internal/ssh/sshtest"
)

func TestAgent(t *testing.T) {
	h := newHome(t)
	h.write("id_ed25519", h.key.File("sesame"))
	user := h.answer()
	h.startAgent(sshtest.NewKey(t, ssh.KeyAlgoED25519), h.key)
	h.expectLogin(h.dialer())
	h.must(os.Remove(h.path("id_ed25519")))
	h.expectLogin(h.dialer())
	if len(user.asked) > 0 {
		t.Errorf("asked %q, with the key in the agent", user.asked)
	}

	h.configure("IdentitiesOnly yes")
	h.expectFault(LoginRefused, "there is no key")
	h.configure("IdentityAgent " + h.AgentSocket)
	h.AgentSocket = h.path("gone")
	h.expectLogin(h.dialer())
	h.configure("")
	h.expectFault(LoginRefused, "ssh-agent does not answer")
}

func TestNamedKeyComesBeforeACrowdedAgent(t *testing.T) {
	h := newHome(t)
	var keys []sshtest.Key
	for range 8 {
		keys = append(keys, sshtest.NewKey(t, ssh.KeyAlgoED25519))
	}
	h.startAgent(append(keys, h.key)...)
	h.must(os.Remove(h.path("id_ed25519")))
	h.expectFault(LoginRefused, "9 from ssh-agent")
	h.write("work.pub", string(ssh.MarshalAuthorizedKey(h.key.PublicKey())))
	h.target.Key = h.path("work.pub")
	h.expectLogin(h.dialer())
}

func TestEncryptedKeyIsAskedForOnce(t *testing.T) {
	h := newHome(t)
	key := sshtest.NewKey(t, ssh.KeyAlgoRSA)
	h.serve(key)
	// The host does not take the first, so its passphrase is of no use.
	h.write("id_ed25519", h.key.File("other"))
	h.write("id_rsa", key.File("sesame"))
	h.expectFault(LoginRefused, "id_rsa needs its passphrase")

	user := h.answer("wrong", "sesame")
	d := h.dialer()
	var logins sync.WaitGroup
	for range 3 {
		logins.Go(func() {
			if _, err := h.output(d, ":"); err != nil {
				t.Error(err)
			}
		})
	}
	logins.Wait()
	if len(user.asked) != 2 || user.asked[0] != "Passphrase for "+h.path("id_rsa")+": " {
		t.Errorf("asked %q", user.asked)
	}
}

func TestEncryptedKeyWithNoPublicHalf(t *testing.T) {
	h := newHome(t)
	key := sshtest.NewKey(t, ssh.KeyAlgoRSA)
	h.serve(key)
	der := x509.MarshalPKCS1PrivateKey(key.Private.(*rsa.PrivateKey))
	block, err := x509.EncryptPEMBlock(rand.Reader, "RSA PRIVATE KEY", der, []byte("sesame"), x509.PEMCipherAES128) //nolint:staticcheck // old keys are the point
	h.must(err)
	h.write("old.pem", string(pem.EncodeToMemory(block)))
	h.target.Key = h.path("old.pem")
	h.expectFault(misconfigured, "old.pem needs its passphrase")
	h.answer("sesame")
	h.expectLogin(h.dialer())
}

func TestUserCertificate(t *testing.T) {
	h := newHome(t)
	authority := sshtest.NewKey(t, ssh.KeyAlgoED25519)
	h.serve(authority)
	h.expectFault(LoginRefused, "accepts no key for the user admin", h.path("id_ed25519"))
	h.write("id_ed25519-cert.pub", string(ssh.MarshalAuthorizedKey(authority.Certify(h.key, ssh.UserCert, "admin"))))
	h.expectLogin(h.dialer())
}

func TestUnusableKeyIsNamed(t *testing.T) {
	h := newHome(t)
	h.target.Key = h.path("absent")
	h.expectFault(misconfigured, "absent: no such file")
	h.target.Key = h.path("config")
	h.expectFault(misconfigured, "config is not a private key")
}
