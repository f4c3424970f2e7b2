package found

import (
	"context"

	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
	"github.com/joinery/joinery/runner/plan"
)

// phases runs those of `kubeadm init`, against the founder's own API server.
func phases(c ops.Context) steps.Phases { return phasesWith(c, c.Plan.Kubeadm) }

func phasesWith(c ops.Context, docs plan.Kubeadm) steps.Phases {
	return func(ctx context.Context, names ...string) error {
		var etcdToken string
		if c.RunsEtcd() {
			etcdToken = c.Journal.State().EtcdToken
		}
		config, err := kubeadm.InitConfig(docs, c.KubeadmNode(), c.Plan.Secrets.WorkerToken, etcdToken)
		if err != nil {
			return ops.BadPlan(err)
		}
		if err := c.Host.Kubernetes.PointAdminAt(c.OwnAPIServer()); err != nil {
			return err
		}
		return c.Kubeadm().Init(ctx, config, names...)
	}
}
