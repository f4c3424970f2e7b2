package token

import (
	"context"
	"fmt"
	"slices"

	"github.com/joinery/joinery/internal/remote/kubeapi"
)

// Revocation removes tokens from the cluster.
type Revocation struct {
	InFile string
	IDs    []string
	// Old adds every token that a rotation has replaced.
	Old bool
	// Force allows the file's own token among the IDs.
	Force bool
}

// Run calls revoked after each token. It revokes none unless all may be.
func (r Revocation) Run(ctx context.Context, api *kubeapi.Client, revoked func(id string)) error {
	entries, err := read(ctx, api, r.InFile)
	if err != nil {
		return err
	}
	chosen, err := r.choose(entries)
	if err != nil {
		return err
	}
	for _, e := range chosen {
		if err := api.DeleteToken(ctx, e.secret.Name); err != nil {
			return fmt.Errorf("%w; token %s may still be valid", err, e.ID)
		}
		revoked(e.ID)
	}
	return nil
}

func (r Revocation) choose(entries []entry) ([]entry, error) {
	current := entries[0]
	if r.Old && (current.State == Missing || current.Expired) {
		return nil, fmt.Errorf("the cluster does not accept token %s from the secrets file, so this cannot tell which tokens are old; "+
			"use the newest copy of the file, or run `joinery token rotate` first", current.ID)
	}
	for _, id := range r.IDs {
		// A mistyped ID must not pass for a token that is gone.
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.ID == id && e.State != Missing }) {
			return nil, fmt.Errorf("the cluster has no token %s, so nothing was revoked; see `joinery token list`", id)
		}
		if id == current.ID && current.State == Current && !r.Force {
			return nil, fmt.Errorf("%s is the token in the secrets file, and no worker could join without it; "+
				"replace it with `joinery token rotate --revoke`, or pass --force", id)
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return e.State == Missing || !slices.Contains(r.IDs, e.ID) && (!r.Old || e.State != Old)
	}), nil
}
