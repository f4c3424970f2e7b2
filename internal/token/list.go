// Package token lists, rotates and revokes the worker token.
//
// Whatever is interrupted, the token in the secrets file works: a new one is in the
// cluster before it is in the file, and an old one is revoked only after that. What
// a later run must know is kept on the tokens' Secrets, so the file needs no new field.
package token

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	bootstrapapi "k8s.io/cluster-bootstrap/token/api"
	bootstraputil "k8s.io/cluster-bootstrap/token/util"

	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kubeapi"
)

const (
	// generationKey numbers the worker tokens in order. The founder's has none until it is replaced.
	generationKey = "joinery.io/worker-token"
	// unfinishedKey marks a token that may not have reached a secrets file.
	unfinishedKey = "joinery.io/unfinished"
)

// State is how a token stands to the secrets file.
type State string

// The states.
const (
	// Current is the file's token, and Missing the same if the cluster does not have it.
	Current State = "current"
	Missing State = "missing"
	// Old was replaced by a rotation.
	Old State = "old"
	// Newer is from a rotation that this copy of the file has not had.
	Newer State = "newer"
	// Unfinished is from a rotation that was interrupted. The next one takes it up.
	Unfinished State = "unfinished"
	// Other is any other bootstrap token.
	Other State = "other"
)

// Token is a bootstrap token without its secret half. Its JSON form is a promise to scripts.
type Token struct {
	ID      string    `json:"id"`
	State   State     `json:"state"`
	Created time.Time `json:"created,omitzero"`
	// Expires is zero for never.
	Expires     time.Time `json:"expires,omitzero"`
	Expired     bool      `json:"expired"`
	Description string    `json:"description,omitempty"`
}

// entry is a token with what must not be printed.
type entry struct {
	Token
	secret *corev1.Secret
}

func (e entry) value() string {
	return bootstraputil.TokenFromIDAndSecret(string(e.secret.Data[bootstrapapi.BootstrapTokenIDKey]), string(e.secret.Data[bootstrapapi.BootstrapTokenSecretKey]))
}

func (e entry) generation() (number int, ok bool) {
	if e.secret == nil {
		return 0, false
	}
	number, err := strconv.Atoi(e.secret.Annotations[generationKey])
	return number, err == nil
}

// ID returns the public half of a token.
func ID(token string) string {
	id, _, _ := strings.Cut(token, ".")
	return id
}

// List returns the file's token, then the cluster's others, newest first.
func List(ctx context.Context, api *kubeapi.Client, inFile string) ([]Token, error) {
	entries, err := read(ctx, api, inFile)
	var tokens []Token
	for _, e := range entries {
		tokens = append(tokens, e.Token)
	}
	return tokens, err
}

func read(ctx context.Context, api *kubeapi.Client, inFile string) ([]entry, error) {
	secrets, err := api.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	return classify(secrets, inFile, api.Now()), nil
}

// classify puts the file's token first.
func classify(secrets []corev1.Secret, inFile string, now time.Time) []entry {
	current := entry{Token: Token{ID: ID(inFile), State: Missing}}
	var others []entry
	for i := range secrets {
		switch e := newEntry(&secrets[i], now); {
		case !strings.HasPrefix(e.secret.Name, bootstrapapi.BootstrapTokenSecretPrefix): // the API server ignores it
		case e.ID == current.ID && e.value() == inFile:
			current, current.State = e, Current
		default:
			others = append(others, e)
		}
	}

	own, known := current.generation()
	newest := newestGeneration(others)
	for i, e := range others {
		generation, isWorkers := e.generation()
		switch {
		case !isWorkers:
		case known && generation <= own:
			others[i].State = Old
		case generation == newest && e.secret.Annotations[unfinishedKey] != "":
			others[i].State = Unfinished
		case known:
			others[i].State = Newer
		}
	}
	slices.SortFunc(others, func(a, b entry) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return append([]entry{current}, others...)
}

func newEntry(secret *corev1.Secret, now time.Time) entry {
	e := entry{secret: secret, Token: Token{
		ID:          strings.TrimPrefix(secret.Name, bootstrapapi.BootstrapTokenSecretPrefix),
		State:       Other,
		Created:     secret.CreationTimestamp.UTC(),
		Description: progress.Clean(string(secret.Data[bootstrapapi.BootstrapTokenDescriptionKey])),
	}}
	if text := string(secret.Data[bootstrapapi.BootstrapTokenExpirationKey]); text != "" {
		// The API server too takes a time that it cannot read for one that has passed.
		e.Expires, _ = time.Parse(time.RFC3339, text)
		e.Expired = now.After(e.Expires)
	}
	return e
}

func newestGeneration(entries []entry) (newest int) {
	for _, e := range entries {
		generation, _ := e.generation()
		newest = max(newest, generation)
	}
	return newest
}
