package redact

import (
	"strings"
	"testing"
)

const key = "-----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY-----"

func TestWhatEachSourceHides(t *testing.T) {
	own, hash := Redactor{}.Redact, strings.Repeat("5e", 32)
	for _, c := range []struct {
		redact     func(string) string
		text, want string
	}{
		{own, "abcdef.0123456789abcdef zzzzzz.aaaaaaaaaaaaaaaa.", "abcdef.[hidden] zzzzzz.[hidden]."},
		{own, "a " + key + " b", "a [hidden] b"},
		{own, "client-key-data: LS0tLS1CRUdJTiBFQyBQUkk= ok", "client-key-data: [hidden] ok"},
		{own, "through http://me:hunter2@proxy:3128", "through http://[hidden]@proxy:3128"},
		{own, "with eyJhbGciOiJub25lIn0.e30.c2ln", "with [hidden]"},
		{Excerpt, "--token abcdef.0123456789abcdef --v=5", "--token [hidden] --v=5"},
		{Excerpt, "key " + hash + ", password=a, Bearer b", "key [hidden], password=[hidden], Bearer [hidden]"},
		{Excerpt, "password: Bearer a b", "password: [hidden] b"},
		{Excerpt, strings.Repeat("Zm9v", 10) + " " + strings.Repeat("/var/lib", 6), "[hidden] " + strings.Repeat("/var/lib", 6)},
		{Text, "ABCDEF.0123456789abcd and " + hash, "<hidden> and <hidden>"},
		{Text, "a " + key + " b", "a <hidden> b"},
		{Text, "http://me:a/b@proxy me:c@proxy", "http://<hidden>@proxy <hidden>@proxy"},
		{Text, `"https://a/b?sig=c" password: d`, `"https://a/b?<hidden>" password: d`},
		{Line, "  api_key: two words", "  api_key: <hidden>"},
		{URL, "https://me:a@host/" + hash + "?signed", "https://<hidden>@host/" + hash + "?<hidden>"},
	} {
		if got := c.redact(c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestTheRunnersMessagesStayReadable(t *testing.T) {
	for _, message := range []string{
		"its SHA-256 is " + strings.Repeat("5e", 32),
		"its fingerprint is DE15B14486CD377B9E876E1A234654DA9A296436",
		"see /var/lib/Joinery/and/a/very/long/path/that/looks/like/base64",
		`Get "https://api-server.productioneuwest.example.com:6443/readyz?timeout=10s"`,
		"cannot pull registry.k8s.io/pause:3.10@sha256:" + strings.Repeat("5e", 32),
		"the cluster refuses worker token abcdef",
		"the secretsFrom command: exit status 1",
		"reading the secrets: invalid bearer token",
	} {
		if got := NewRedactor("abcdef.0123456789abcdef").Redact(message); got != message {
			t.Errorf("got %q, want %q", got, message)
		}
	}
}

func TestCopiesKnowEveryToken(t *testing.T) {
	r := NewRedactor("abcdef.0123456789abcdef")
	earlier := r
	r.Hide("zzzzzz.aaaaaaaaaaaaaaaa")
	if got := earlier.Redact("0123456789abcdef, aaaaaaaaaaaaaaaa"); got != "[hidden], [hidden]" {
		t.Errorf("got %q", got)
	}
}

func TestHideCredentials(t *testing.T) {
	for credentials, want := range map[string]string{"me:p%40ss": "me:[hidden] [hidden]", "p%40ss": "[hidden] [hidden]"} {
		var r Redactor
		r.HideCredentials("http://" + credentials + "@proxy")
		if got := r.Redact(credentials + " p@ss"); got != want {
			t.Errorf("%s: got %q, want %q", credentials, got, want)
		}
	}
}
