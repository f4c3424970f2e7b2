// Package setup is what comes before a machine founds or joins: its keys, its identity, and a host that is fit for kubeadm.
package setup

import (
	"context"
	"time"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
	"github.com/joinery/joinery/runner/plan"
)

const (
	// installLimit leaves room for a slow mirror.
	installLimit = 15 * time.Minute
	pullLimit    = 10 * time.Minute
)

// Connect gets the role's keys. It returns the Env with them in its plan, and the way to the cluster.
func Connect(ctx context.Context, e *engine.Engine, env ops.Env) (ops.Env, *ops.Cluster, error) {
	if err := e.Run(ctx, resume(env)); err != nil {
		return env, nil, err
	}
	keys, err := getKeys(ctx, e, env)
	if err != nil {
		return env, nil, err
	}
	return keys.env, ops.NewCluster(keys.env, keys.login, knownHosts(keys.env)), nil
}

// Prepare finds out who the machine is, and makes it fit for kubeadm.
func Prepare(ctx context.Context, e *engine.Engine, env ops.Env, cluster *ops.Cluster) (c ops.Context, err error) {
	c = ops.Context{Env: env, Cluster: cluster}
	if c.Self, err = engine.Learn(ctx, e, engine.Step{Name: "identity"}, identify(env, cluster.CA)); err != nil {
		return c, err
	}

	h := newHost(c)
	if env.Plan.Install != plan.InstallAuto {
		err = e.Run(ctx, engine.Step{Name: "host", Run: engine.InTurn(h.checkBlank, h.checkClock, h.checkComplete, h.checkReady)})
	} else {
		err = e.Run(ctx,
			engine.Step{Name: "host", Run: engine.InTurn(h.checkBlank, h.checkClock, h.checkInstallable)},
			engine.Step{Name: "system", Limit: installLimit, Run: engine.InTurn(h.prepareSecurity, h.prepareTrust, h.prepareKernel)},
			engine.Step{Name: "packages", Limit: installLimit, Run: h.installPackages},
			engine.Step{Name: "runtime", Run: func(ctx context.Context) (err error) {
				c.Containerd, err = h.prepareContainerd(ctx)
				return err
			}},
			engine.Step{Name: "runtime", Run: h.checkReady},
		)
	}
	if err != nil {
		return c, err
	}
	return c, e.Run(ctx, steps.BeforeHooks(c), h.images(), steps.ExternalEtcd(c))
}
