package join

import (
	"context"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
)

// claimName makes sure that no other live machine has this one's name. That holds for good once
// the kubelet has a certificate: the Node, and its heartbeat, are then this machine's own.
func claimName(c ops.Context, name *claim.Claim) engine.Step {
	var free bool
	return engine.Step{
		Name: "name",
		Done: func() bool {
			_, err := c.Host.Kubernetes.KubeletCert()
			return free && name.Held() || err == nil
		},
		Run: func(ctx context.Context) error {
			_, _, err := c.Cluster.Connect(ctx)
			if err == nil {
				err = name.Attempt(ctx)
			}
			free = err == nil
			return err
		},
	}
}
