package leave

import (
	"context"

	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
	"github.com/joinery/joinery/runner/plan"
)

// Abandon is [Run] for a machine that has not passed preflight. Whatever it has of
// Kubernetes is somebody else's, but for the keys that a control plane's preflight needed.
func Abandon(ctx context.Context, e ops.Env) error {
	ca, err := pki.Parse(plan.Authority{Cert: e.Plan.Secrets.CA.Cert})
	if err != nil {
		return nil //nolint:nilerr // every run has stopped on this, before its first step
	}
	if err := steps.CheckJournalKept(e, ca); err != nil {
		return err
	}
	e.Host.Kubernetes.RemoveSecrets()
	if e.Journal.State().Name == "" {
		return nil
	}
	if login, err := ops.NewLogin(e); err == nil && e.Plan.SecretsFrom == nil {
		dropLeases(ctx, e, ops.NewCluster(e, login, func() ([]string, string) { return e.Journal.State().Peers, e.Plan.Endpoint }))
	}
	if !e.ControlPlane() || e.Host.Kubernetes.Owner(ca) != "" {
		return nil
	}
	return e.Host.Kubernetes.CleanAuthorities(e.SecretsOnDisk())
}
