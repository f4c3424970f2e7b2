package steps

import (
	"context"

	"github.com/joinery/joinery/internal/remote/drain"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/machine/host"
)

// ownNode returns false if this machine has no Node.
func (d *departure) ownNode(ctx context.Context) (node kube.Node, own bool, err error) {
	if node, err = d.api.Node(ctx, d.name); kube.IsNotFound(err) {
		return kube.Node{}, false, nil
	}
	mine := func(address string) bool { return address == d.address || host.HasAddress(address) }
	return node, err == nil && drain.Owns(node, d.bootID, mine), err
}

func (d *departure) Drain(ctx context.Context) error {
	node, own, err := d.ownNode(ctx)
	if !own {
		return err
	}
	return d.drainer.Attempt(ctx, node)
}

func (d *departure) Deregister(ctx context.Context) error {
	node, own, err := d.ownNode(ctx)
	switch {
	case err != nil:
		return err
	case own:
		if err := d.api.DeleteNode(ctx, node); err != nil {
			return err
		}
		d.log.InfoContext(ctx, "deleted the Node "+d.name)
	case node.Metadata.Name != "":
		d.log.WarnContext(ctx, "the Node "+d.name+" is another machine's, and stays")
		d.dropLeases(ctx)
		return nil
	}
	// Kubernetes would take a minute, in which joiners would still find this machine's etcd pod.
	pods, err := d.api.PodsOn(ctx, d.name)
	for _, pod := range pods {
		if err := d.api.DeleteStoppedPod(ctx, pod); err != nil {
			return err
		}
	}
	d.dropLeases(ctx)
	return err
}
