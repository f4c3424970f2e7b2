package drain

import (
	"context"
	"slices"

	"github.com/joinery/joinery/internal/remote/kube"
)

// Owns reports whether a Node is this machine's, and not that of a twin or a
// successor. The boot ID alone would not outlast a reboot with a broken kubelet.
func Owns(node kube.Node, bootID string, mine func(address string) bool) bool {
	internal := slices.DeleteFunc(slices.Clone(node.Status.Addresses), func(a kube.NodeAddress) bool { return a.Type != "InternalIP" })
	return node.Status.NodeInfo.BootID == bootID || len(internal) == 0 ||
		slices.ContainsFunc(internal, func(a kube.NodeAddress) bool { return mine(a.Address) })
}

// Deregister deletes a Node whose kubelet and pods have been stopped, and then those pods.
// Kubernetes would take a minute over them, in which joiners would still find an etcd pod there.
// A Node that is gone already needs only its name.
func Deregister(ctx context.Context, api *kube.Client, node kube.Node) error {
	if node.Metadata.UID != "" {
		if err := api.DeleteNode(ctx, node); err != nil {
			return err
		}
	}
	pods, err := api.PodsOn(ctx, node.Metadata.Name)
	for _, pod := range pods {
		if err := api.DeleteStoppedPod(ctx, pod); err != nil {
			return err
		}
	}
	return err
}
