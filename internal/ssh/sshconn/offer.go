package sshconn

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// offer is the keys that one login tries.
type offer struct {
	signers []ssh.Signer
	// names and troubles are for the message if none of them will do.
	names, troubles []string
	// wanted is an encrypted key that the host would take. opaque is one that cannot even be shown to it.
	wanted, opaque *keyFile
}

// newOffer puts the named keys first, since a host gives few tries, and those that need a passphrase last.
func (k *keyring) newOffer(r *route) (*offer, error) {
	o := &offer{}
	inAgent, err := k.agentSigners(r.agentSocket)
	if err != nil {
		o.troubles = append(o.troubles, "ssh-agent does not answer ("+reason(err)+")")
	}
	var locked []ssh.Signer
	for _, path := range r.keyFiles {
		f := k.file(path)
		certificates := append([]string{strings.TrimSuffix(path, ".pub") + "-cert.pub"}, r.certificates...)
		switch i := slices.IndexFunc(inAgent, func(s ssh.Signer) bool { return sameKey(s.PublicKey(), f.public) }); {
		case i >= 0:
			o.signers = append(o.signers, certified(inAgent[i], certificates)...)
			inAgent = slices.Delete(inAgent, i, i+1)
		case f.signer != nil:
			o.signers = append(o.signers, certified(f.signer, certificates)...)
		case f.encrypted != nil && f.public != nil:
			locked = append(locked, certified(lockedSigner{o, &f}, certificates)...)
		case f.encrypted != nil:
			o.opaque = &f
		case r.keyRequired:
			return nil, faultf(misconfigured, "", "cannot use the spec's key: %v", f.trouble)
		default:
			if !errors.Is(f.trouble, fs.ErrNotExist) {
				o.troubles = append(o.troubles, f.trouble.Error())
			}
			continue
		}
		o.names = append(o.names, path)
	}
	if !r.keysOnly && len(inAgent) > 0 {
		o.signers, o.names = append(o.signers, inAgent...), append(o.names, fmt.Sprintf("%d from ssh-agent", len(inAgent)))
	}
	o.signers = append(o.signers, locked...)
	return o, nil
}

// certified returns a key under each of its certificates, and then by itself.
func certified(signer ssh.Signer, paths []string) (signers []ssh.Signer) {
	for _, path := range paths {
		if certificate, ok := readPublicKey(path).(*ssh.Certificate); ok {
			// It fails for another key's certificate.
			if withCertificate, err := ssh.NewCertSigner(certificate, signer); err == nil {
				signers = append(signers, withCertificate)
			}
		}
	}
	return append(signers, signer)
}

// worthUnlocking returns the key whose passphrase may turn a failed login into a good one, or nil.
func (o *offer) worthUnlocking(failure error) *keyFile {
	if o.wanted == nil && isRefusal(failure) {
		return o.opaque
	}
	return o.wanted
}

func (o *offer) refused(r *route) error {
	cause := fmt.Sprintf("%s accepts no key for the user %s (offered: %s)", r.address(), r.user, strings.Join(o.names, ", "))
	if len(o.names) == 0 {
		cause = fmt.Sprintf("there is no key to log in to %s with, as the user %s", r.address(), r.user)
	}
	advice := slices.Concat(o.troubles, []string{"set user and key in the spec, or add the key to ssh-agent"})
	return &Fault{Reason: LoginRefused, Cause: cause, Advice: strings.Join(advice, "; ")}
}

// lockedSigner shows an encrypted key's public half. A host asks for a signature only with a key that it would take.
type lockedSigner struct {
	offer *offer
	file  *keyFile
}

func (s lockedSigner) PublicKey() ssh.PublicKey { return s.file.public }

func (s lockedSigner) Sign(io.Reader, []byte) (*ssh.Signature, error) {
	s.offer.wanted = s.file
	return nil, errors.New("the key is encrypted")
}

// SignWithAlgorithm lets an RSA key be offered with SHA-2.
func (s lockedSigner) SignWithAlgorithm(random io.Reader, data []byte, _ string) (*ssh.Signature, error) {
	return s.Sign(random, data)
}
