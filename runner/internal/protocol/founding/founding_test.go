package founding

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/secrets/pki"
)

func TestDecision(t *testing.T) {
	for name, test := range map[string]struct {
		endpoint []Answer // repeated
		other    Answer
		closed   bool
		granted  bool
		want     journal.Decision
		notUntil time.Duration
	}{
		"silence":                      {endpoint: []Answer{Silent}, want: journal.Found},
		"the cluster":                  {endpoint: []Answer{Ours}, want: journal.Join},
		"a balancer that mostly drops": {endpoint: []Answer{Silent, Silent, Silent, Silent, Silent, Ours}, want: journal.Join},
		"a known address":              {endpoint: []Answer{Foreign}, other: Ours, want: journal.Join},
		"a stranger at an old address": {endpoint: []Answer{Silent}, other: Foreign, want: journal.Found},
		"a stranger now and then":      {endpoint: []Answer{Silent, Silent, Foreign}},
		"no such name":                 {endpoint: []Answer{Unresolved}, want: journal.Found, notUntil: unresolvedLimit},
		"a closed window":              {endpoint: []Answer{Silent}, closed: true},
		"a closed window, a cluster":   {endpoint: []Answer{Ours}, closed: true, want: journal.Join},
		"a grant":                      {endpoint: []Answer{Silent}, closed: true, granted: true, want: journal.Found},
		"a grant, a cluster":           {endpoint: []Answer{Silent, Ours}, closed: true, granted: true, want: journal.Join},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, look := time.Now(), 0
			d := Decider{Endpoint: "endpoint", Others: []string{"other"}, Granted: func() bool { return test.granted }}
			if !test.closed {
				d.Until = began.Add(time.Hour)
			}
			d.Ask = func(_ context.Context, address string) Answer {
				if address == "other" {
					return test.other
				}
				return test.endpoint[look%len(test.endpoint)]
			}
			var got journal.Decision
			for ; got == "" && look < 600; look++ {
				got, _ = d.Attempt(t.Context())
				time.Sleep(time.Second)
			}
			if got != test.want || time.Since(began) < test.notUntil {
				t.Errorf("%s: decided %q after %s, want %q", name, got, time.Since(began), test.want)
			}
		})
	}
}

func TestAskKnowsTheCAWhateverElseIsWrong(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	address, ours := server.Listener.Addr().String(), &pki.Authority{Cert: server.Certificate()}

	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true}
	der, _ := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	other, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}

	if got := Ask(t.Context(), ours, address); got != Ours {
		t.Errorf("a server that refuses: %d", got)
	}
	if got := Ask(t.Context(), ours, strings.Replace(address, "127.0.0.1", "localhost", 1)); got != Ours {
		t.Errorf("a certificate for another name: %d", got)
	}
	if got := Ask(t.Context(), &pki.Authority{Cert: other}, address); got != Foreign {
		t.Errorf("another CA: %d", got)
	}
	server.Close()
	if got := Ask(t.Context(), ours, address); got != Silent {
		t.Errorf("no server: %d", got)
	}
}
