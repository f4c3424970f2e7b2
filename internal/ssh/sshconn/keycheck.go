package sshconn

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// The host key algorithms, in the order that ssh likes them, so that both record the same key.
var (
	keyAlgorithms = []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	certificateAlgorithms = []string{
		ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
	}
)

// keyCheck verifies the host of one connection.
type keyCheck struct {
	route  *route
	lookUp ssh.HostKeyCallback
	// known are the host's keys in known_hosts, and accepted is the one that this run came to trust.
	known    []knownhosts.KnownKey
	accepted ssh.PublicKey
	// algorithms has those of the known keys first, or a host with several keys might show one that was never recorded.
	algorithms []string

	// One of these is set if verify has failed.
	unknown ssh.PublicKey
	refusal error
}

func (h *hostKeys) newCheck(r *route) (*keyCheck, error) {
	files := slices.DeleteFunc(slices.Concat(r.userKnownHosts, r.globalKnownHosts), func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
	lookUp, err := knownhosts.New(files...)
	if err != nil {
		return nil, faultf(misconfigured, "mend or remove that file", "cannot read the known hosts: %v", err)
	}
	c := &keyCheck{route: r, lookUp: lookUp}
	if a, _ := h.answerFor(r); a.trusted {
		c.accepted = a.key
	}

	// The library lists a host's keys only in its complaint about a wrong one.
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	var preferred []string
	if complaint, ok := errors.AsType[*knownhosts.KeyError](c.ask(nobody)); ok {
		for _, entry := range complaint.Want {
			switch {
			case isAuthority(entry):
				preferred = append(preferred, certificateAlgorithms...)
				continue
			case entry.Key.Type() == ssh.KeyAlgoRSA:
				preferred = append(preferred, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
			}
			c.known, preferred = append(c.known, entry), append(preferred, entry.Key.Type())
		}
	}
	var others []string
	for _, algorithm := range slices.Concat(certificateAlgorithms, keyAlgorithms) {
		if slices.Contains(preferred, algorithm) {
			c.algorithms = append(c.algorithms, algorithm)
		} else if slices.Contains(keyAlgorithms, algorithm) {
			others = append(others, algorithm)
		}
	}
	c.algorithms = append(c.algorithms, others...)
	return c, nil
}

func isAuthority(entry knownhosts.KnownKey) bool {
	text, _ := os.ReadFile(entry.Filename)
	lines := strings.Split(string(text), "\n")
	return entry.Line <= len(lines) && strings.HasPrefix(strings.TrimSpace(lines[entry.Line-1]), "@cert-authority")
}

func (c *keyCheck) ask(key ssh.PublicKey) error {
	return c.lookUp(c.route.knownAs, &net.TCPAddr{}, key)
}

func (c *keyCheck) verify(_ string, _ net.Addr, key ssh.PublicKey) error {
	err := c.ask(key)
	if certificate, ok := key.(*ssh.Certificate); ok && err != nil {
		// As with ssh, a certificate that does not hold counts as the key inside it.
		key = certificate.Key
		err = c.ask(key)
	}
	name := knownhosts.Normalize(c.route.knownAs)
	revoked, isRevoked := errors.AsType[*knownhosts.RevokedError](err)
	switch {
	case isRevoked:
		c.refusal = faultf(Untrusted, "give the host a new key", "the host key of %s is revoked in %s:%d", name, revoked.Revoked.Filename, revoked.Revoked.Line)
	case err == nil || sameKey(key, c.accepted):
		return nil
	// A key of another type counts too, or an impostor would only have to choose one.
	case len(c.known) > 0:
		old := c.known[max(0, slices.IndexFunc(c.known, func(k knownhosts.KnownKey) bool { return k.Key.Type() == key.Type() }))]
		c.refusal = faultf(Untrusted,
			fmt.Sprintf("somebody may be in the middle; if the host was reinstalled, run `ssh-keygen -f '%s' -R '%s'`", old.Filename, name),
			"the host key of %s has changed: it shows %s, and %s:%d has %s", name, describe(key), old.Filename, old.Line, describe(old.Key))
	case c.accepted != nil:
		c.refusal = faultf(Untrusted, "somebody may be in the middle, or two machines share the address",
			"the host key of %s has changed: it shows %s, and a moment ago %s", name, describe(key), describe(c.accepted))
	default:
		c.unknown = key
	}
	return err
}
