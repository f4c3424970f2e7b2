package claim

import (
	"context"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
)

// checkNode lets a machine take over a Node that is dead, and of its own role.
func (c *Claim) checkNode(ctx context.Context) error {
	name := c.me.Name
	node, err := c.cluster.Node(ctx, name)
	if kube.IsNotFound(err) || err == nil && node.Status.NodeInfo.BootID == c.me.BootID {
		return nil
	}
	var heartbeat kube.Lease
	if err == nil {
		heartbeat, err = c.cluster.Lease(ctx, kube.NodeLeaseNamespace, name)
	}
	if err != nil && !kube.IsNotFound(err) {
		c.heartbeat.Reset()
		return err
	}
	if c.heartbeat.Changed(heartbeat.Spec.RenewTime) {
		return c.twin("has joined")
	}
	silent := c.heartbeat.See(heartbeat.Spec.RenewTime)
	record, _ := progress.Decode(node.Metadata.Annotations[progress.Key]) // without one, its role is not known
	switch {
	case node.IsControlPlane() && !c.me.ControlPlane:
		return ControlPlaneInTheWay(name)
	// kubeadm refuses to take over a Node that is still marked Ready.
	case node.Ready() != "Unknown" && (node.Ready() == "True" || silent < duration):
		return event.Wait("NodeExists", "the Node "+name+", which already exists, to be found dead",
			"if this machine replaces it, that takes under a minute, or `kubectl delete node "+name+"`")
	case c.me.ControlPlane && record.Pool != "":
		// It would keep that worker's labels and taints.
		return c.cluster.DeleteNode(ctx, node)
	}
	return nil
}

// ControlPlaneInTheWay is a worker's wait for a Node that it must not pass for.
func ControlPlaneInTheWay(name string) error {
	return event.Alert("NodeIsControlPlane", "the Node "+name+" to be deleted: it is a control plane's, and this machine is a worker",
		"give this machine a hostname of its own; or, if that control plane is gone for good, `kubectl delete node "+name+"`")
}
