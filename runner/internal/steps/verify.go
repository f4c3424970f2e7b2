package steps

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"slices"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
	"github.com/joinery/joinery/runner/plan"
)

const (
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"
	// excludeLabel keeps Services' load balancers away from a Node.
	excludeLabel = "node.kubernetes.io/exclude-from-external-load-balancers"
)

// finish makes a verified machine final.
func (n *Node) finish(ctx context.Context) error {
	if err := n.verify(ctx); err != nil {
		return err
	}
	return atomicfile.Ensure(plan.DonePath, []byte(n.outcome()+"\n"), 0o644)
}

// verify checks that the machine is what was asked for.
func (n *Node) verify(ctx context.Context) error {
	check := n.verifyWorker
	if n.isControlPlane() {
		check = n.verifyControlPlane
	}
	if err := check(ctx); err != nil {
		return err
	}
	return errors.Join(n.dir.PointAdminAt(n.plan.Endpoint), n.dir.Sync())
}

// verifyWorker speaks as the kubelet, which proves its credentials and may label its own Node.
func (n *Node) verifyWorker(ctx context.Context) error {
	cert, err := n.dir.KubeletCert()
	if err != nil {
		return err
	}
	config := n.ca.Trust()
	config.Certificates = []tls.Certificate{*cert}
	client := rest.New(config, "")
	defer client.Close()
	_, err = n.verifyNode(ctx, kube.At(client, n.plan.Endpoint))
	return err
}

func (n *Node) verifyControlPlane(ctx context.Context) error {
	if err := n.awaitAPIServer(ctx); err != nil {
		return err
	}
	node, err := n.verifyNode(ctx, kube.At(n.rest, n.apiServerAt(n.address)))
	if err != nil {
		return err
	}
	if _, marked := node.Metadata.Labels[controlPlaneLabel]; !marked {
		// The Node was deleted, and the kubelet has made a bare one.
		return errors.Join(n.journal.Forget(stepMark), n.journal.Forget(stepConfigure),
			engine.Fail("the Node is not marked as a control plane", ""))
	}
	if _, excluded := node.Metadata.Labels[excludeLabel]; excluded && n.plan.ControlPlane.Schedulable {
		if err := n.api.UnlabelNode(ctx, n.name, excludeLabel); err != nil {
			return err
		}
	}
	if err := n.verifyVote(ctx); err != nil {
		return err
	}
	// This machine has not needed the endpoint, but workers and users will.
	if err := n.api.Check(ctx, n.plan.Endpoint); err != nil {
		n.log.InfoContext(ctx, "the endpoint "+n.plan.Endpoint+" does not serve this machine just now ("+rest.Reason(err)+
			"); that is no harm if the balancer is still checking it, or cannot send a backend's connections back to it")
	}
	return nil
}

func (n *Node) verifyVote(ctx context.Context) error {
	if !n.runsEtcd() {
		return nil
	}
	standing, err := n.joiner.Confirm(ctx)
	if standing == membership.Out {
		n.admitted = false
	}
	return err
}

func (n *Node) verifyNode(ctx context.Context, api *kube.Client) (kube.Node, error) {
	node, err := n.awaitNode(ctx, api)
	if err != nil {
		return node, err
	}
	// A kubelet does not label a Node that its predecessor left.
	missing := maps.Clone(n.plan.Labels)
	maps.DeleteFunc(missing, func(key, want string) bool {
		have, ok := node.Metadata.Labels[key]
		return ok && have == want
	})
	if len(missing) > 0 {
		if err := api.LabelNode(ctx, n.name, missing); err != nil {
			return node, err
		}
	}
	// Only a warning: a controller may have lifted it, and a node may not taint itself.
	for _, want := range n.plan.Taints {
		if !slices.ContainsFunc(node.Spec.Taints, func(t kube.Taint) bool { return t.String() == want }) {
			n.log.WarnContext(ctx, "the Node lacks a taint of its pool; if it needs it, `kubectl taint node "+n.name+" "+want+"`")
		}
	}
	return node, nil
}

// awaitNode returns the Node once this boot's kubelet has registered it.
func (n *Node) awaitNode(ctx context.Context, api *kube.Client) (kube.Node, error) {
	node, err := api.Node(ctx, n.name)
	if err != nil && !kube.IsNotFound(err) {
		return node, err
	}
	if node.Status.NodeInfo.BootID == n.bootID {
		return node, nil
	}
	if err := n.nudgeKubelet(ctx); err != nil {
		return node, err
	}
	return node, engine.Wait("the kubelet to register the Node "+n.name, "see `journalctl -u kubelet`")
}
