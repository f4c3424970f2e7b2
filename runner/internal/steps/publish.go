package steps

import (
	"context"

	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
)

// joinerRights is all that Joinery adds to what the worker token may do.
var joinerRights = map[string][]kube.Rule{
	lock.Namespace: {
		{Groups: []string{""}, Resources: []string{"namespaces"}, Names: []string{"kube-system"}, Verbs: []string{"get"}},
		{Groups: []string{kube.LeaseGroup}, Resources: []string{"leases"}, Names: []string{lock.Name}, Verbs: []string{"get"}},
	},
	kube.NodeLeaseNamespace: {
		{Groups: []string{kube.LeaseGroup}, Resources: []string{"leases"}, Verbs: []string{"get"}},
	},
	claim.Namespace: {
		{Groups: []string{kube.LeaseGroup}, Resources: []string{"leases"}, Verbs: []string{"get", "create", "update", "delete"}},
	},
}

// publish opens the cluster to joiners. They wait for the lock, so it comes last.
func (n *Node) publish(ctx context.Context) error {
	if err := n.api.CreateNamespace(ctx, claim.Namespace); err != nil {
		return err
	}
	for namespace, rules := range joinerRights {
		if err := n.api.Grant(ctx, namespace, "joinery:joiner", bootstrapGroup, rules); err != nil {
			return err
		}
	}

	// A founder has no claim on its name, so only its record shows that it is still at work.
	n.progress.beacon.AwaitFirst(ctx, flushLimit)

	// kubeadm copied the founder's own address into cluster-info from admin.conf.
	info, err := n.api.ClusterInfo(ctx)
	if err != nil {
		return err
	}
	patch := kube.ConfigMap{Data: map[string]string{"kubeconfig": kubeadm.WithServer(info.Data["kubeconfig"], n.plan.Endpoint)}}
	patch.Metadata.Annotate(progress.FoundedKey, "true")
	if err := n.api.PatchClusterInfo(ctx, patch); err != nil {
		return err
	}

	if err := lock.Publish(ctx, n.api); err != nil {
		return err
	}
	return n.journal.Pass(stepPublish)
}

// isFounded asks without credentials: a token may not read cluster-info, though anybody else may.
func (n *Node) isFounded(ctx context.Context, server string) bool {
	anonymous := rest.New(n.ca.Trust(), "")
	defer anonymous.Close()
	info, err := kube.At(anonymous, server).ClusterInfo(ctx)
	return err == nil && info.Metadata.Annotations[progress.FoundedKey] != ""
}
