package found

import (
	"context"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// configuredKey, on cluster-info, names the founder that has run the rest of `kubeadm init`.
const configuredKey = "joinery.io/configured-by"

// configure has one founder run the rest of `kubeadm init`. Once the cluster is open that must never run
// again: it would bring back a token that has been revoked, and lay old settings over newer ones.
func configure(c ops.Context, run steps.Phases) engine.Step {
	api := c.Cluster.API
	configured := func(ctx context.Context) (bool, error) {
		info, err := api.ClusterInfo(ctx)
		if kube.IsNotFound(err) {
			return false, nil
		}
		return isPublished(info) || info.Metadata.Annotations[configuredKey] != "", err
	}
	work := func(ctx context.Context) error {
		// Early, so that every founder's progress is in by the time of [publish].
		if err := api.CreateNamespace(ctx, progress.Namespace); err != nil {
			return err
		}
		if err := run(ctx, "upload-config", "bootstrap-token", "addon"); err != nil {
			return err
		}
		var patch kube.ConfigMap
		patch.Metadata.Annotate(configuredKey, c.Self.Name)
		return api.PatchClusterInfo(ctx, patch)
	}
	return engine.Step{
		Name: journal.Configure,
		Done: func() bool { return c.Journal.Passed(journal.Configure) || c.Journal.Passed(journal.Publish) },
		Run:  engine.InTurn(steps.ByOne(c, configured, work), func(context.Context) error { return c.Pass(journal.Configure) }),
	}
}
