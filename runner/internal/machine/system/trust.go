package system

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/joinery/joinery/internal/node/event"
)

// trustStores are Debian's and Red Hat's. Each program makes its bundle from its folder.
var trustStores = []struct{ program, folder, bundle string }{
	{"update-ca-certificates", "/usr/local/share/ca-certificates", "/etc/ssl/certs/ca-certificates.crt"},
	{"update-ca-trust", "/etc/pki/ca-trust/source/anchors", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"},
}

// HasTrustStore reports whether the machine has a bundle of CAs.
func (s System) HasTrustStore() bool { return s.bundles() != "" }

func (s System) bundles() (text string) {
	for _, store := range trustStores {
		text += s.Read(store.bundle)
	}
	return text
}

// Untrusted returns those of the certificates that the machine's bundle lacks.
func (s System) Untrusted(certificates []string) []string {
	if len(certificates) == 0 {
		return nil
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	trusted := squeeze(s.bundles())
	return slices.DeleteFunc(slices.Clone(certificates), func(pem string) bool { return strings.Contains(trusted, squeeze(pem)) })
}

// Trust adds certificates to the machine's bundle.
func (s System) Trust(ctx context.Context, certificates []string) error {
	for _, store := range trustStores {
		if !s.Has(store.program) || !s.Exists(store.folder) {
			continue
		}
		for _, pem := range certificates {
			sum := sha256.Sum256([]byte(pem))
			if err := s.Write(fmt.Sprintf("%s/joinery-%x.crt", store.folder, sum[:8]), pem, 0o644); err != nil {
				return err
			}
		}
		if _, err := s.Run(ctx, store.program); err != nil {
			return err
		}
		s.Sync()
		s.Log.InfoContext(ctx, fmt.Sprintf("added %d of host.caCertificates to the machine's CAs", len(certificates)))
		return nil
	}
	return event.Alert("NoTrustStore", "update-ca-certificates or update-ca-trust, to add host.caCertificates",
		"install the package ca-certificates, or put the certificates into the image")
}

// Sync flushes whatever other programs have written.
func (s System) Sync() {
	if s.Root == "" {
		syscall.Sync()
	}
}
