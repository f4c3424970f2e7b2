package redact

import (
	"regexp"
	"strings"
	"sync/atomic"
)

const hidden = "[hidden]"

var (
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)`)
	// encodedPEM is "-----BEGIN " in base64, as a kubeconfig holds its key.
	encodedPEM = regexp.MustCompile(`LS0tLS1CRUdJTi[A-Za-z0-9+/=]+`)
	// The half before the dot is a token's public ID.
	token = regexp.MustCompile(`\b([a-z0-9]{6})\.[a-z0-9]{16}\b([^.-]|\.\s|\.$|$)`)
)

// Redactor hides secrets in text: whatever has the shape of one, and the secret
// half of a bootstrap token that it was given, even when that appears alone.
type Redactor struct {
	secret *atomic.Pointer[string]
}

// NewRedactor returns a Redactor that knows the token, which may be empty.
func NewRedactor(bootstrapToken string) Redactor {
	r := Redactor{secret: new(atomic.Pointer[string])}
	r.Hide(bootstrapToken)
	return r
}

// Hide gives a token to a Redactor from [NewRedactor], and to all its copies.
func (r Redactor) Hide(bootstrapToken string) {
	if _, secret, _ := strings.Cut(bootstrapToken, "."); secret != "" {
		r.secret.Store(&secret)
	}
}

// Redact returns text without its secrets.
func (r Redactor) Redact(text string) string {
	text = privateKey.ReplaceAllString(text, hidden)
	text = encodedPEM.ReplaceAllString(text, hidden)
	text = token.ReplaceAllString(text, "$1."+hidden+"$2")
	if r.secret != nil && r.secret.Load() != nil {
		text = strings.ReplaceAll(text, *r.secret.Load(), hidden)
	}
	return text
}
