package spec

import (
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// splitCertificates returns each certificate by itself, without the text around it.
func splitCertificates(list yamldoc.Place, bundles []string) (certificates []string) {
	for i, bundle := range bundles {
		at, found := list.Index(i), 0
		for block, rest := pem.Decode([]byte(bundle)); block != nil; block, rest = pem.Decode(rest) {
			found++
			if block.Type != "CERTIFICATE" {
				at.Errorf("this holds something other than certificates, perhaps a key; give only the CA's certificate")
			} else if _, err := x509.ParseCertificate(block.Bytes); err != nil {
				at.Errorf("this certificate is damaged (%v); copy it again", err)
			}
			if text := string(pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes})); !slices.Contains(certificates, text) {
				certificates = append(certificates, text)
			}
		}
		if found == 0 || found != strings.Count(bundle, "-----BEGIN") {
			at.Errorf("expected whole certificates in PEM, from -----BEGIN CERTIFICATE----- on, under `- |`")
		}
	}
	return certificates
}
