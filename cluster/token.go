package cluster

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
)

const (
	// generationKey numbers the worker tokens in order. The founder's has none until it is replaced.
	generationKey = "joinery.io/worker-token"
	// unfinishedKey marks a token that may not have reached a secrets file.
	unfinishedKey = "joinery.io/unfinished"
)

// TokenState is how a token stands to the secrets file.
type TokenState string

// The states.
const (
	// TokenCurrent is the file's token, and TokenMissing the same if the cluster does not have it.
	TokenCurrent TokenState = "current"
	TokenMissing TokenState = "missing"
	// TokenOld was replaced by a rotation.
	TokenOld TokenState = "old"
	// TokenNewer is from a rotation that this copy of the file has not had.
	TokenNewer TokenState = "newer"
	// TokenUnfinished is from a rotation that was interrupted. The next one takes it up.
	TokenUnfinished TokenState = "unfinished"
	// TokenOther is any other bootstrap token.
	TokenOther TokenState = "other"
)

// Token is a bootstrap token without its secret half. Its JSON form is a promise to scripts.
type Token struct {
	ID      string     `json:"id"`
	State   TokenState `json:"state"`
	Created time.Time  `json:"created,omitzero"`
	// Expires is zero for never.
	Expires     time.Time `json:"expires,omitzero"`
	Expired     bool      `json:"expired"`
	Description string    `json:"description,omitempty"`
}

// tokenSecret is a token with what must not be printed.
type tokenSecret struct {
	Token
	secret *corev1.Secret
}

func (e tokenSecret) value() string {
	return bootstraputil.TokenFromIDAndSecret(string(e.secret.Data[bootstrapapi.BootstrapTokenIDKey]), string(e.secret.Data[bootstrapapi.BootstrapTokenSecretKey]))
}

func (e tokenSecret) generation() (number int, ok bool) {
	if e.secret == nil {
		return 0, false
	}
	number, err := strconv.Atoi(e.secret.Annotations[generationKey])
	return number, err == nil
}

// Tokens returns the token of the secrets, then the cluster's other bootstrap tokens, newest first.
func (c *Cluster) Tokens(ctx context.Context) ([]Token, error) {
	entries, err := c.readTokens(ctx)
	var tokens []Token
	for _, e := range entries {
		tokens = append(tokens, e.Token)
	}
	return tokens, err
}

func (c *Cluster) readTokens(ctx context.Context) ([]tokenSecret, error) {
	found, err := c.api.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	return classify(found, c.keys.WorkerToken, c.api.Now()), nil
}

// tokenID returns the public half of a token.
func tokenID(token string) string {
	id, _, _ := strings.Cut(token, ".")
	return id
}

// classify puts the file's token first.
func classify(secrets []corev1.Secret, inFile string, now time.Time) []tokenSecret {
	current := tokenSecret{Token: Token{ID: tokenID(inFile), State: TokenMissing}}
	var others []tokenSecret
	for i := range secrets {
		switch e := newTokenSecret(&secrets[i], now); {
		case !strings.HasPrefix(e.secret.Name, bootstrapapi.BootstrapTokenSecretPrefix): // the API server ignores it
		case e.ID == current.ID && e.value() == inFile:
			current, current.State = e, TokenCurrent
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
			others[i].State = TokenOld
		case generation == newest && e.secret.Annotations[unfinishedKey] != "":
			others[i].State = TokenUnfinished
		case known:
			others[i].State = TokenNewer
		}
	}
	slices.SortFunc(others, func(a, b tokenSecret) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) })
	return append([]tokenSecret{current}, others...)
}

func newTokenSecret(secret *corev1.Secret, now time.Time) tokenSecret {
	e := tokenSecret{secret: secret, Token: Token{
		ID:          strings.TrimPrefix(secret.Name, bootstrapapi.BootstrapTokenSecretPrefix),
		State:       TokenOther,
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

func newestGeneration(entries []tokenSecret) (newest int) {
	for _, e := range entries {
		generation, _ := e.generation()
		newest = max(newest, generation)
	}
	return newest
}
