package found

import (
	"context"
	"slices"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
	"github.com/joinery/joinery/runner/plan"
)

// phases runs those of `kubeadm init`, against the founder's own API server.
func phases(c ops.Context) steps.Phases { return phasesWith(c, c.Plan.Kubeadm) }

func phasesWith(c ops.Context, docs plan.Kubeadm) steps.Phases {
	return func(ctx context.Context, names ...string) error {
		docs := docs
		if c.RunsEtcd() && slices.Contains(names, "etcd") {
			docs.Cluster = kubeadm.WithFounding(docs.Cluster, recordOf(c.Journal.State()))
		}
		config, err := kubeadm.InitConfig(docs, c.KubeadmNode(), c.Plan.Secrets.WorkerToken)
		if err != nil {
			return ops.BadPlan(err)
		}
		if err := c.Host.Kubernetes.PointAdminAt(c.OwnAPIServer()); err != nil {
			return err
		}
		return c.Kubeadm().Init(ctx, config, names...)
	}
}

// recordOf returns the founding record that the machine has accepted. A lone founder's has only itself.
func recordOf(state journal.State) journal.Record {
	if state.FoundsAlone() {
		return journal.Record{Token: state.EtcdToken, Members: []journal.Member{state.Self()}}
	}
	return state.Vote.Record
}
