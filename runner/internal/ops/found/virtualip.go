package found

import (
	"context"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubevip"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// startVirtualIP puts a lone founder behind the endpoint as soon as its API serves,
// so that another would-be founder finds it there.
func startVirtualIP(c ops.Context) engine.Step {
	return engine.Step{
		Name: "virtual-ip-start",
		Done: func() bool {
			return steps.VirtualIPOf(c.Env) == nil || !c.Journal.State().FoundsAlone() ||
				c.Host.Exists(kubevip.ManifestPath) || c.Journal.Passed(journal.Configure)
		},
		Run: func(context.Context) error { return steps.WriteKubeVIP(c, kubevip.SuperAdmin) },
	}
}
