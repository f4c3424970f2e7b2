// Package steps holds the steps that founding and joining share, one to a file.
package steps

import (
	"context"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// Phases runs kubeadm's phases of these names: those of init on a founder, else those of join.
type Phases func(ctx context.Context, names ...string) error

// Eager is the poll of a control plane's cheap looks, since the cluster waits for those few machines, and of short local waits.
const Eager = 75 * time.Millisecond

// Preflight runs kubeadm's checks. They fail on what later phases leave, so they
// pass once and are never run again.
func Preflight(c ops.Context, run Phases, kubelet KubeletConfig) engine.Step {
	return engine.Step{Name: journal.Preflight, Done: c.Passed(journal.Preflight), Run: func(ctx context.Context) error {
		// The wait for the cluster may have been long, and a volume mounted since.
		if err := CheckBlank(c); err != nil {
			return err
		}
		err := suitKubelet(ctx, c, kubelet)
		// A control plane's checks need the CAs, and a worker's fail on one.
		if err == nil && c.ControlPlane() {
			err = c.Host.Kubernetes.WriteSecrets(c.SecretsOnDisk())
		} else if err == nil && c.Host.Kubernetes.Trusts(c.Cluster.CA) {
			err = c.Host.Remove(kubeadm.Dir + "/pki/ca.crt")
		}
		if err != nil {
			return err
		}
		if err := run(ctx, "preflight"); err != nil {
			return err
		}
		if err := c.Host.InstallGuard(c.Self.Address); err != nil {
			return err
		}
		return c.Journal.Pass(journal.Preflight)
	}}
}

// CheckBlank leaves alone a machine that holds what this runner has no record of putting there.
func CheckBlank(c ops.Context) error {
	if c.Journal.Passed(journal.Preflight) {
		return nil
	}
	if err := CheckJournalKept(c.Env, c.Cluster.CA); err != nil {
		return err
	}
	if file := c.Host.Kubernetes.Owner(c.Cluster.CA); file != "" {
		return event.ForeignData.Stop("this machine already belongs to a cluster: it has "+file,
			"nothing was touched; take it out of that cluster and clean it, or use a blank machine")
	}
	if !c.RunsEtcd() {
		return nil
	}
	unused, err := c.EtcdData().Unused()
	if err == nil && !unused {
		return membership.ErrForeignData
	}
	return err
}

// CheckJournalKept is for a control plane whose journal says that it has built nothing. Whether
// it founded the cluster, and whose data it holds, cannot be told from what is on its disk.
func CheckJournalKept(e ops.Env, ca *pki.Authority) error {
	if file := e.Host.Kubernetes.Owner(ca); file != "" && e.ControlPlane() && e.Host.Kubernetes.Trusts(ca) {
		return event.JournalUnusable.Stop("this machine already belongs to this cluster: it has "+file+", and the runner's journal has no record of that",
			"nothing was touched; restore "+nodefile.Journal+", or replace the machine")
	}
	return nil
}
