package cluster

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

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/render/kubeadmconfig"
)

// RotateOptions say how to replace the worker token.
type RotateOptions struct {
	// Lifetime is how long the new token works: for ever if zero, and as the spec says if nil.
	Lifetime *time.Duration
	// Save stores the secrets that have the new token, wholly or not at all. It is required.
	Save func(*generator.Secrets) error
}

// RotateToken makes a new worker token, which c uses from then on. The old one works until it is revoked.
//
// Whatever is interrupted, the stored token works: a new one is in the cluster before it is saved.
// After an error, call this again with the secrets as they are then stored.
func (c *Cluster) RotateToken(ctx context.Context, o RotateOptions) (Token, error) {
	const unchanged = "%w; the secrets file is unchanged, so run this again"
	settings := kubeadmconfig.WorkerToken(c.spec)
	switch {
	case o.Save == nil:
		return Token{}, errors.New("the new token would be lost; set RotateOptions.Save")
	case o.Lifetime == nil:
	case *o.Lifetime < 0:
		return Token{}, errors.New("the lifetime is negative; make it zero for a token that never expires")
	default:
		settings.TTL, settings.Expires = &metav1.Duration{Duration: *o.Lifetime}, nil
	}
	next, err := c.prepareRotation(ctx, settings)
	if err != nil {
		return Token{}, err
	}
	if err := c.api.SaveToken(ctx, next.secret); err != nil {
		return Token{}, fmt.Errorf(unchanged, err)
	}
	if err := c.saveToken(next.value(), o.Save); err != nil {
		return Token{}, fmt.Errorf("%w; the cluster has the unused token %s, which the next rotation takes up", err, next.ID)
	}
	// The mark matters only to older copies of the file, so the rotation stands without this.
	_ = c.api.AnnotateToken(ctx, next.secret.Name, unfinishedKey, nil)
	next.State = TokenCurrent
	return next.Token, nil
}

func (c *Cluster) saveToken(token string, save func(*generator.Secrets) error) error {
	keys, err := c.keys.WithWorkerToken(token)
	if err != nil {
		return fmt.Errorf("the secrets file: %w", err)
	}
	changed, err := generator.ParseSecrets([]byte(keys.Text()))
	if err == nil {
		err = save(changed)
	}
	if err == nil {
		c.keys = keys
	}
	return err
}

// prepareRotation makes the file's token known as a worker token, and returns its successor.
func (c *Cluster) prepareRotation(ctx context.Context, settings tokenv1.BootstrapToken) (tokenSecret, error) {
	founded, err := c.api.Founded(ctx)
	if err != nil {
		return tokenSecret{}, err
	}
	if !founded {
		return tokenSecret{}, errors.New("the first control plane is still founding the cluster, and may yet register the present token; run `joinery wait` first")
	}
	entries, err := c.readTokens(ctx)
	if err != nil {
		return tokenSecret{}, err
	}
	next, err := successor(entries, settings, c.api.Now())
	if _, known := entries[0].generation(); err == nil && !known && entries[0].State == TokenCurrent {
		err = c.api.AnnotateToken(ctx, entries[0].secret.Name, generationKey, new("0"))
	}
	return next, err
}

// successor takes up the token of an interrupted rotation, so that none is left valid and unowned.
func successor(entries []tokenSecret, settings tokenv1.BootstrapToken, now time.Time) (tokenSecret, error) {
	if settings.Expires == nil && settings.TTL != nil && settings.TTL.Duration > 0 {
		settings.Expires = &metav1.Time{Time: now.Add(settings.TTL.Duration)}
	}
	if settings.Expires != nil && !settings.Expires.After(now) {
		return tokenSecret{}, errors.New("the spec's bootstrapTokens[0].expires has passed; change it, or pass --lifetime")
	}

	value, err := bootstraputil.GenerateBootstrapToken()
	if err != nil {
		return tokenSecret{}, err
	}
	generation, version := newestGeneration(entries)+1, ""
	if i := slices.IndexFunc(entries, func(e tokenSecret) bool {
		return e.State == TokenUnfinished && bootstraputil.IsValidBootstrapToken(e.value())
	}); i >= 0 {
		value, generation, version = entries[i].value(), generation-1, entries[i].secret.ResourceVersion
	}
	if settings.Token, err = tokenv1.NewBootstrapTokenString(value); err != nil {
		return tokenSecret{}, errors.New("the new token is malformed") // err would quote it
	}
	secret := tokenv1.BootstrapTokenToSecret(&settings)
	secret.ResourceVersion = version
	secret.Annotations = map[string]string{generationKey: strconv.Itoa(generation), unfinishedKey: "true"}
	return newTokenSecret(secret, now), nil
}
