package steps

import (
	"context"
	"errors"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/plan"
)

// runsEtcd reports whether this machine is to be a member of etcd.
func (n *Node) runsEtcd() bool { return n.isControlPlane() && !n.plan.ControlPlane.ExternalEtcd }

// secretsOnDisk leaves out the etcd CA where it is not used: the user's own is often at its path.
func (n *Node) secretsOnDisk() plan.Secrets {
	secrets := n.plan.Secrets
	if !n.runsEtcd() {
		secrets.EtcdCA.Cert, secrets.EtcdCA.Key = "", ""
	}
	return secrets
}

func (n *Node) externalEtcdSteps() []engine.Step {
	if !n.isControlPlane() || n.runsEtcd() {
		return nil
	}
	return []engine.Step{{Name: "external-etcd", Limit: limit, Run: n.awaitExternalEtcd, Done: func() bool {
		return n.etcdEndpoint != "" || n.journal.Passed(stepPreflight)
	}}}
}

// awaitExternalEtcd keeps the API server from starting before it can succeed, and
// `kubeadm init` from writing over another cluster.
func (n *Node) awaitExternalEtcd(ctx context.Context) error {
	external := n.kubeadm.Settings.ExternalEtcd
	client, err := external.Client()
	if err != nil {
		return engine.Wait("the external etcd's certificates ("+err.Error()+")", "put them on every control plane, from cloudConfig or a before hook")
	}
	defer client.Close()
	endpoint, err := external.Healthy(ctx, client)
	if err != nil {
		return engine.Wait("the external etcd ("+rest.Reason(err)+")", "check that it has a quorum, is open to this machine, and accepts its certificate")
	}
	if n.plan.Role == plan.FirstControlPlane {
		switch taken, err := etcd.HoldsAnother(ctx, client, endpoint, n.kubeadm.Settings.EtcdPrefix, n.plan.Secrets.CA.Cert); {
		case errors.Is(err, etcd.ErrUnreadable):
			n.log.WarnContext(ctx, "the runner cannot tell whether the external etcd holds another cluster: "+err.Error())
		case err != nil:
			return err
		case taken:
			return engine.Stop("the external etcd holds a cluster with another CA",
				"nothing was touched; use that cluster's secrets, an empty etcd, or another etcd-prefix for the API server")
		}
	}
	n.etcdEndpoint = endpoint
	return nil
}
