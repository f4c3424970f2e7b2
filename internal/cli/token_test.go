package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/cluster"
	"github.com/joinery/joinery/internal/secrets"
)

func (s *apiServer) keys() *secrets.Secrets {
	s.t.Helper()
	text, err := os.ReadFile(s.secretsPath)
	s.must(err)
	keys, err := secrets.Parse(text)
	s.must(err)
	return keys
}

func (s *apiServer) listed() []cluster.Token {
	s.t.Helper()
	output := s.expect(0, "{", "token list", "--json")
	_, afterWarnings, _ := strings.Cut(output, "{")
	var list struct{ Tokens []cluster.Token }
	s.must(json.Unmarshal([]byte("{"+afterWarnings), &list))
	return list.Tokens
}

func (s *apiServer) assertStates(want string) {
	s.t.Helper()
	var states []string
	for _, listed := range s.listed() {
		states = append(states, string(listed.State))
	}
	if slices.Sort(states); strings.Join(states, " ") != want {
		s.t.Fatalf("the tokens are %q, want %q", states, want)
	}
}

// From some request on, nothing gets through. That one may itself have been carried out.
// To the cluster and the file this is the same as a process killed just before or after it.
func TestRotationInterruptedAtEveryPoint(t *testing.T) {
	const requests = 7 // founded, list, annotate, create, annotate; list, delete
	for point := range 2 * requests {
		last, carriedOut := point/2+1, point%2 == 1
		t.Run(fmt.Sprintf("request %d carried out %t", last, carriedOut), func(t *testing.T) {
			s := newAPIServer(t, "")
			s.addToken("users0", "0123456789abcdef")
			before, seen := s.keys(), 0
			s.intercept = func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
				if seen++; seen < last {
					serve.ServeHTTP(w, r)
					return
				}
				if seen == last && carriedOut {
					serve.ServeHTTP(httptest.NewRecorder(), r)
				}
				w.WriteHeader(http.StatusBadGateway)
			}
			s.expect(1, "the API at", "token rotate", "--revoke")
			s.intercept = nil
			if listed := s.listed()[0]; listed.State != cluster.TokenCurrent {
				t.Fatalf("the file's token is %s", listed.State)
			}

			s.expect(0, "replaces", "token rotate", "--revoke")
			s.assertStates("current other")
			after := s.keys()
			if after.WorkerToken == before.WorkerToken || strings.Replace(after.Text(), after.WorkerToken, before.WorkerToken, 1) != before.Text() {
				t.Error("the file must differ in its token, and in nothing else")
			}
		})
	}

	s, seen := newAPIServer(t, ""), 0
	s.intercept = func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		seen++
		serve.ServeHTTP(w, r)
	}
	if s.expect(0, "revoked", "token rotate", "--revoke"); seen != requests {
		t.Errorf("a rotation makes %d requests, and %d were interrupted", seen, requests)
	}
}

func TestRotationKeepsAnEditMadeMeanwhile(t *testing.T) {
	s := newAPIServer(t, "")
	edited := s.keys().Text() + "# another comment\n"
	s.intercept = func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		if err := os.WriteFile(s.secretsPath, []byte(edited), 0o600); err != nil {
			t.Error(err)
		}
		serve.ServeHTTP(w, r)
	}
	s.expect(1, "changed by something else", "token rotate", "--revoke")
	s.intercept = nil
	if s.keys().Text() != edited {
		t.Error("the edit was lost")
	}
	s.assertStates("current unfinished")
	s.expect(0, "replaces", "token rotate")
	s.assertStates("current old")
}

func TestAnOutdatedFileRevokesNothingInUse(t *testing.T) {
	s := newAPIServer(t, "")
	outdated := s.keys()
	s.expect(0, "replaces", "token rotate")
	s.must(os.WriteFile(s.secretsPath, []byte(outdated.Text()), 0o600))
	s.expect(0, "there is a newer copy", "token list")
	s.expect(0, "no old tokens", "token revoke", "--old")
	s.assertStates("current newer")

	s.expect(0, "revoked", "token revoke", "--force", outdated.WorkerToken)
	s.expect(1, "cannot tell which tokens are old", "token revoke", "--old")
	s.expect(0, "does not accept token", "token list")
	s.assertStates("missing other")
	s.expect(0, "revoked", "token rotate", "--revoke")
	s.assertStates("current")
}

func TestRevocationGuards(t *testing.T) {
	s := newAPIServer(t, "")
	s.addToken("users0", "0123456789abcdef")
	s.expect(2, "name the tokens", "token revoke")
	s.expect(2, "argument 2 is not a token's ID", "token revoke", "users00123456789abcdef")
	s.expect(1, "no token typo00", "token revoke", "users0", "typo00")
	s.expect(1, "is the token in the secrets file", "token revoke", "users0", s.keys().WorkerToken[:6])
	s.assertStates("current other")
	s.expect(0, "revoked token users0", "token revoke", "users0.0123456789abcdef")
	s.assertStates("current")

	s.halfFounded = true
	s.expect(1, "still founding", "token rotate")
}

func TestTokenLifetime(t *testing.T) {
	const groups = "system:bootstrappers:kubeadm:default-node-token,system:bootstrappers:mine"
	s := newAPIServer(t, "kubeadm: {initConfiguration: {bootstrapTokens: [{ttl: 48h, groups: ['"+strings.ReplaceAll(groups, ",", "', '")+"']}]}}\n")
	// The cluster's clock counts, and it is a day ahead.
	const ahead = 24 * time.Hour
	s.intercept = func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
		w.Header().Set("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
		serve.ServeHTTP(w, r)
	}
	for flag, want := range map[string]time.Duration{"--revoke": 48 * time.Hour, "--lifetime=30d": 720 * time.Hour, "--lifetime=never": 0} {
		s.expect(0, "replaces", "token rotate", flag)
		fresh := s.listed()[0]
		if want == 0 != fresh.Expires.IsZero() || want > 0 && (time.Until(fresh.Expires)-ahead-want).Abs() > time.Minute {
			t.Errorf("with %s it expires at %s", flag, fresh.Expires)
		}
		if got := string(s.tokens["bootstrap-token-"+fresh.ID].Data["auth-extra-groups"]); got != groups {
			t.Errorf("its groups are %s", got)
		}
	}
	for _, bad := range []string{"0", "-1h", "soon", "", "9999999999999d"} {
		s.expect(2, "expected a time", "token rotate", "--lifetime", bad)
	}

	s = newAPIServer(t, `kubeadm: {initConfiguration: {bootstrapTokens: [{expires: "2001-01-01T00:00:00Z"}]}}`)
	s.expect(1, "expires has passed", "token rotate")
	s.expect(0, "replaces", "token rotate", "--lifetime", "1h")
}
