package steps

import (
	"context"
	"net/http"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/machine/semver"
	"github.com/joinery/joinery/runner/internal/protocol/lock"
)

// hasCluster spares a worker the token once its kubelet no longer needs it.
func (n *Node) hasCluster() bool {
	return n.clusterSeen || !n.isControlPlane() && n.journal.Passed(stepKubeletBootstrap)
}

// awaitCluster waits for a cluster that is fully founded, and ties this machine to it.
func (n *Node) awaitCluster(ctx context.Context) error {
	server, uid, err := n.connect(ctx)
	if err != nil {
		return err
	}
	_, err = n.api.Lease(ctx, lock.Namespace, lock.Name)
	switch {
	case kube.IsNotFound(err) && n.isFounded(ctx, server):
		// Somebody deleted it. The next control plane to need it makes it again.
		err = nil
	case kube.IsNotFound(err), rest.Code(err) == http.StatusForbidden:
		return errNotFounded
	}
	if err != nil {
		return err
	}

	running, err := n.api.Version(ctx)
	if err != nil {
		return err
	}
	if err := checkSkew(semver.Find(n.plan.KubernetesVersion), semver.Find(running), n.isControlPlane()); err != nil {
		return err
	}
	if err := n.journal.Update(func(s *journal.State) { s.ClusterUID = uid }); err != nil {
		return err
	}
	if n.isControlPlane() {
		if err := n.learnPeers(ctx); err != nil {
			return err
		}
	}
	n.log.InfoContext(ctx, "found Kubernetes "+running+" at "+server)
	n.clusterSeen = true
	return nil
}
