package console

import (
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/secrets/redact"
)

func TestEventIsOneLineWithoutSecrets(t *testing.T) {
	for message, want := range map[string]string{
		"two\nlines":                                                            "two lines",
		"token abcdef.0123456789abcdef.":                                        "token abcdef.[hidden].",
		"the half 0123456789abcdef alone":                                       "the half [hidden] alone",
		"--token zzzzzz.aaaaaaaaaaaaaaaa --other":                               "--token zzzzzz.[hidden] --other",
		"api-server.productioneuwest.example.com":                               "api-server.productioneuwest.example.com",
		"client-key-data: LS0tLS1CRUdJTiBFQyBQUkk= ok":                          "client-key-data: [hidden] ok",
		"a -----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY----- b": "a [hidden] b",
		"cut short -----BEGIN PRIVATE KEY-----\nMHc":                            "cut short [hidden]",
	} {
		var out strings.Builder
		New(&out, redact.NewRedactor("abcdef.0123456789abcdef")).InfoContext(WithStep(t.Context(), "step"), message)
		if want = "joinery: step: " + want + "\n"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
