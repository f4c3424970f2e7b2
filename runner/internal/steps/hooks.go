package steps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/hook"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/plan"
)

// beforeSteps run the user's hooks on a prepared host, unless kubeadm has already begun.
func (n *Node) beforeSteps() []engine.Step {
	return n.hookSteps(hook.Stage{Name: "before", Hooks: n.plan.Before, Journal: n.journal}, n.passed(stepPreflight))
}

// afterSteps run them on a verified node.
func (n *Node) afterSteps() []engine.Step {
	return n.hookSteps(hook.Stage{Name: "after", Hooks: n.plan.After, Journal: n.journal}, func() bool { return false })
}

func (n *Node) hookSteps(stage hook.Stage, tooLate func() bool) []engine.Step {
	if len(stage.Hooks) == 0 {
		return nil
	}
	return []engine.Step{{
		Name: stage.Name + "-hooks", Limit: limit + stage.Limit(),
		Done: func() bool { return tooLate() || stage.Done() },
		Run: func(ctx context.Context) error {
			return stage.Run(func(number int, h plan.Hook) error { return n.runHook(ctx, stage.Name, number, h) })
		},
	}}
}

func (n *Node) runHook(ctx context.Context, stage string, number int, h plan.Hook) error {
	env := []string{
		"JOINERY_CLUSTER=" + n.plan.Cluster, "JOINERY_ENDPOINT=" + n.plan.Endpoint,
		"JOINERY_ROLE=" + string(n.plan.Role), "JOINERY_POOL=" + n.plan.Pool,
		"JOINERY_NODE_NAME=" + n.name, "JOINERY_NODE_ADDRESS=" + n.address,
	}
	if n.isControlPlane() && n.journal.Passed(stepPreflight) {
		kubeconfig, err := n.writeAdminKubeconfig()
		if err != nil {
			return err
		}
		env = append(env, "KUBECONFIG="+kubeconfig)
	}
	n.log.InfoContext(ctx, fmt.Sprintf("running hook %d", number))
	output, err := command.Script(h.Run, env...).RunFor(ctx, time.Duration(h.Timeout))
	path := n.keepOutput(fmt.Sprintf("%s-hook-%d", stage, number), output)
	if err != nil {
		return engine.Fail(fmt.Sprintf("%s hook %d: %v", stage, number, errors.Unwrap(err)), "its output is in "+path)
	}
	return nil
}
