package cluster

import (
	"context"
	"fmt"
	"slices"

	bootstraputil "k8s.io/cluster-bootstrap/token/util"
)

// RevokeOptions choose the tokens to revoke.
type RevokeOptions struct {
	// IDs are the tokens' public halves.
	IDs []string
	// Old adds every token that a rotation has replaced.
	Old bool
	// Force allows the token of the secrets among the IDs. No worker can then join.
	Force bool
}

// RevokeTokens removes tokens from the cluster, and none unless all may be. It returns the
// IDs of those that are gone, after an error too. Nodes that have joined are not affected.
func (c *Cluster) RevokeTokens(ctx context.Context, o RevokeOptions) (revoked []string, err error) {
	// It may be a whole token, so it is never repeated.
	if i := slices.IndexFunc(o.IDs, func(id string) bool { return !bootstraputil.IsValidBootstrapTokenID(id) }); i >= 0 {
		return nil, fmt.Errorf("IDs[%d] is not a token's ID, which is the six letters and digits before its dot", i)
	}
	entries, err := c.readTokens(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := o.choose(entries)
	if err != nil {
		return nil, err
	}
	for _, e := range chosen {
		if err := c.api.DeleteToken(ctx, e.secret.Name); err != nil {
			return revoked, fmt.Errorf("%w; token %s may still be valid", err, e.ID)
		}
		revoked = append(revoked, e.ID)
	}
	return revoked, nil
}

func (o RevokeOptions) choose(entries []tokenSecret) ([]tokenSecret, error) {
	current := entries[0]
	if o.Old && (current.State == TokenMissing || current.Expired) {
		return nil, fmt.Errorf("the cluster does not accept token %s from the secrets file, so this cannot tell which tokens are old; "+
			"use the newest copy of the file, or run `joinery token rotate` first", current.ID)
	}
	for _, id := range o.IDs {
		// A mistyped ID must not pass for a token that is gone.
		if !slices.ContainsFunc(entries, func(e tokenSecret) bool { return e.ID == id && e.State != TokenMissing }) {
			return nil, fmt.Errorf("the cluster has no token %s, so nothing was revoked; see `joinery token list`", id)
		}
		if id == current.ID && current.State == TokenCurrent && !o.Force {
			return nil, fmt.Errorf("%s is the token in the secrets file, and no worker could join without it; "+
				"replace it with `joinery token rotate --revoke`, or pass --force", id)
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e tokenSecret) bool {
		return e.State == TokenMissing || !slices.Contains(o.IDs, e.ID) && (!o.Old || e.State != TokenOld)
	}), nil
}
