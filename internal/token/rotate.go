package token

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstraputil "k8s.io/cluster-bootstrap/token/util"
	tokenv1 "k8s.io/kubernetes/cmd/kubeadm/app/apis/bootstraptoken/v1"

	"github.com/joinery/joinery/internal/remote/kubeapi"
)

// Rotation replaces the token in a secrets file. The old one goes on working.
type Rotation struct {
	InFile string
	// Settings are the new token's lifetime, groups, usages and description.
	Settings tokenv1.BootstrapToken
	// Save puts a token in the file, wholly or not at all.
	Save func(token string) error
}

// Run returns the new token. After an error it may be run again, with the file as it then is.
func (r Rotation) Run(ctx context.Context, api *kubeapi.Client) (Token, error) {
	const unchanged = "%w; the secrets file is unchanged, so run this again"
	next, err := r.register(ctx, api)
	if err != nil {
		return Token{}, err
	}
	if err := api.SaveToken(ctx, next.secret); err != nil {
		return Token{}, fmt.Errorf(unchanged, err)
	}
	if err := r.Save(next.value()); err != nil {
		return Token{}, fmt.Errorf("%w; the cluster has the unused token %s, which the next rotation takes up", err, next.ID)
	}
	// The mark matters only to older copies of the file, so the rotation stands without this.
	_ = api.AnnotateToken(ctx, next.secret.Name, unfinishedKey, nil)
	next.State = Current
	return next.Token, nil
}

// register makes the file's token known as a worker token, and returns its successor.
func (r Rotation) register(ctx context.Context, api *kubeapi.Client) (entry, error) {
	founded, err := api.Founded(ctx)
	if err != nil {
		return entry{}, err
	}
	if !founded {
		return entry{}, errors.New("the first control plane is still founding the cluster, and may yet register the present token; run `joinery wait` first")
	}
	entries, err := read(ctx, api, r.InFile)
	if err != nil {
		return entry{}, err
	}
	next, err := successor(entries, r.Settings, api.Now())
	if _, known := entries[0].generation(); err == nil && !known && entries[0].State == Current {
		err = api.AnnotateToken(ctx, entries[0].secret.Name, generationKey, new("0"))
	}
	return next, err
}

// successor takes up the token of an interrupted rotation, so that none is left valid and unowned.
func successor(entries []entry, settings tokenv1.BootstrapToken, now time.Time) (entry, error) {
	if settings.Expires == nil && settings.TTL != nil && settings.TTL.Duration > 0 {
		settings.Expires = &metav1.Time{Time: now.Add(settings.TTL.Duration)}
	}
	if settings.Expires != nil && !settings.Expires.After(now) {
		return entry{}, errors.New("the spec's bootstrapTokens[0].expires has passed; change it, or pass --lifetime")
	}

	value, err := bootstraputil.GenerateBootstrapToken()
	if err != nil {
		return entry{}, err
	}
	generation, version := newestGeneration(entries)+1, ""
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.State == Unfinished && bootstraputil.IsValidBootstrapToken(e.value()) }); i >= 0 {
		value, generation, version = entries[i].value(), generation-1, entries[i].secret.ResourceVersion
	}
	if settings.Token, err = tokenv1.NewBootstrapTokenString(value); err != nil {
		return entry{}, errors.New("the new token is malformed") // err would quote it
	}
	secret := tokenv1.BootstrapTokenToSecret(&settings)
	secret.ResourceVersion = version
	secret.Annotations = map[string]string{generationKey: strconv.Itoa(generation), unfinishedKey: "true"}
	return newEntry(secret, now), nil
}
