package steps

import (
	"context"
	"time"

	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
)

// bootstrapGroup may read kubeadm's configuration and get a kubelet its certificate.
const bootstrapGroup = "system:bootstrappers:kubeadm:default-node-token"

// phases runs kubeadm's phases of these names: those of init on a founder, else those of join.
func (n *Node) phases(ctx context.Context, names ...string) error {
	if n.founds() {
		return n.initPhases(ctx, names...)
	}
	server, _, err := n.connect(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go n.watchServer(ctx, server, cancel)
	return n.joinPhases(ctx, server, names...)
}

// watchServer ends an attempt whose API server has gone, where kubeadm would wait for minutes.
func (n *Node) watchServer(ctx context.Context, server string, cancel context.CancelCauseFunc) {
	const every, misses = 2 * time.Second, 3
	for missed := 0; missed < misses; missed++ {
		if engine.Sleep(ctx, every) != nil {
			return
		}
		if n.api.Check(ctx, server) == nil {
			missed = -1
		}
	}
	cancel(engine.Fail("the API server at "+server+" stopped answering", ""))
}

func (n *Node) initPhases(ctx context.Context, names ...string) error {
	var etcdToken string
	if n.runsEtcd() {
		etcdToken = n.journal.State().EtcdToken
	}
	docs := n.plan.Kubeadm
	if !n.runsEtcd() && !n.journal.Passed(stepPreflight) {
		// kubeadm's checks fail unless every endpoint answers, though a quorum is enough.
		docs.Cluster = kubeadm.WithEtcdEndpoint(docs.Cluster, n.etcdEndpoint)
	}
	config, err := kubeadm.InitConfig(docs, n.kubeadmNode(), n.plan.Secrets.WorkerToken, etcdToken)
	if err != nil {
		return engine.Stop(err.Error(), "generate the userdata again")
	}
	if err := n.dir.PointAdminAt(n.apiServerAt(n.address)); err != nil {
		return err
	}
	return n.kubeadm.Init(ctx, config, names...)
}

func (n *Node) joinPhases(ctx context.Context, server string, names ...string) error {
	config, err := kubeadm.JoinConfig(n.plan.Kubeadm, n.kubeadmNode())
	if err != nil {
		return engine.Stop(err.Error(), "generate the userdata again")
	}
	if err := n.writeBootstrapKubeconfig(kubeadm.DiscoveryFile, server); err != nil {
		return err
	}
	if err := n.dir.PointAdminAt(server); err != nil {
		return err
	}
	return n.kubeadm.Join(ctx, config, names...)
}

func (n *Node) kubeadmNode() kubeadm.Node {
	node := kubeadm.Node{Name: n.name, IPs: n.nodeIPs, ProviderID: n.providerID}
	if n.isControlPlane() {
		node.Address, node.IgnoreChecks = n.address, n.kubeadm.Settings.EtcdDirCheck()
	}
	return node
}

// writeBootstrapKubeconfig gives a control plane a fresh certificate with a
// token's rights, so that it does not depend on the worker token.
func (n *Node) writeBootstrapKubeconfig(path, server string) (err error) {
	user := kubeadm.User{Token: n.plan.Secrets.WorkerToken}
	if n.isControlPlane() {
		user = kubeadm.User{}
		if user.Cert, user.Key, err = n.ca.Mint("joinery:bootstrap:"+n.name, "system:bootstrappers", bootstrapGroup); err != nil {
			return err
		}
	}
	return kubeadm.WriteKubeconfig(path, server, n.plan.Secrets.CA.Cert, user)
}
