//go:build linux

package sshconn

import (
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/joinery/joinery/internal/ssh/sshtest"
)

func TestUnknownHostNeedsAChoice(t *testing.T) {
	h := newHome(t)
	line := h.read("known_hosts")
	const other = "# no line end"
	h.write("known_hosts", other)
	h.expectFault(Untrusted, "is not known: ssh-ed25519 SHA256:", "--accept-new-host-keys")
	h.answer("no")
	h.expectFault(Untrusted, "is not known")
	if h.server.Logins.Load() != 0 || h.read("known_hosts") != other {
		t.Fatalf("%d logins, and known_hosts is %q", h.server.Logins.Load(), h.read("known_hosts"))
	}

	h.ReadOnly = true
	user := h.answer("yes")
	d := h.dialer()
	h.expectLogin(d)
	h.expectLogin(d)
	if len(user.asked) != 1 || h.read("known_hosts") != other {
		t.Fatalf("asked %q, and known_hosts is %q", user.asked, h.read("known_hosts"))
	}

	h.ReadOnly, h.Prompter, h.AcceptNew = false, nil, true
	h.expectLogin(h.dialer())
	if got := h.read("known_hosts"); got != other+"\n"+line {
		t.Errorf("known_hosts is %q", got)
	}
}

func TestConfigurationAcceptsAndHashes(t *testing.T) {
	h := newHome(t)
	h.configure("StrictHostKeyChecking accept-new\nHashKnownHosts yes\nUserKnownHostsFile ~/.ssh/sub/%r")
	h.expectLogin(h.dialer())
	if got := h.read("sub/admin"); !strings.HasPrefix(got, "|1|") {
		t.Fatalf("recorded %q", got)
	}
	h.configure("UserKnownHostsFile ~/.ssh/sub/admin")
	h.expectLogin(h.dialer())
}

func TestChangedKeyIsAlwaysRefused(t *testing.T) {
	for _, keyType := range []string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256} {
		t.Run(keyType, func(t *testing.T) {
			h := newHome(t)
			known, key := h.read("known_hosts"), sshtest.NewKey(t, keyType)
			h.server.SetHostKeys(key)
			h.AcceptNew = true
			h.configure("StrictHostKeyChecking no")
			user := h.answer("yes")
			h.expectFault(Untrusted, "has changed", ssh.FingerprintSHA256(key.PublicKey()), h.path("known_hosts")+":1", "ssh-keygen")
			if h.server.Logins.Load() != 0 || len(user.asked) != 0 || h.read("known_hosts") != known {
				t.Errorf("%d logins, asked %q, and known_hosts is %q", h.server.Logins.Load(), user.asked, h.read("known_hosts"))
			}
		})
	}
}

func TestKeyThatChangesWithinARunIsRefused(t *testing.T) {
	h := newHome(t)
	h.configure("StrictHostKeyChecking no\nUserKnownHostsFile /dev/null")
	d := h.dialer()
	h.expectLogin(d)
	h.server.SetHostKeys(sshtest.NewKey(t, ssh.KeyAlgoED25519))
	if _, err := h.output(d, ":"); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestHostKnownByAKeyOfAnotherType(t *testing.T) {
	h := newHome(t)
	for _, keyType := range []string{ssh.KeyAlgoECDSA256, ssh.KeyAlgoRSA} {
		h.server.SetHostKeys(sshtest.NewKey(t, keyType), sshtest.NewKey(t, ssh.KeyAlgoED25519))
		h.write("known_hosts", h.server.KnownAs(h.server.Address()))
		h.expectLogin(h.dialer())
	}
}

func TestHostCertificateAndRevocation(t *testing.T) {
	h := newHome(t)
	authority, key := sshtest.NewKey(t, ssh.KeyAlgoED25519), sshtest.NewKey(t, ssh.KeyAlgoED25519)
	h.configure("HostKeyAlias node")
	h.write("known_hosts", "@cert-authority * "+string(ssh.MarshalAuthorizedKey(authority.PublicKey())))
	h.expectFault(Untrusted, "the host key of node is not known")

	certified, err := ssh.NewCertSigner(authority.Certify(key, ssh.HostCert, "node"), key)
	h.must(err)
	h.server.SetHostKeys(key, certified)
	h.expectLogin(h.dialer())

	h.AcceptNew = true
	h.write("known_hosts", h.read("known_hosts")+"@revoked * "+string(ssh.MarshalAuthorizedKey(key.PublicKey())))
	h.expectFault(Untrusted, "is revoked")
}
