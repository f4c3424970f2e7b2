package steps

import (
	"context"
	"errors"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/ops"
)

// ExternalEtcd keeps the API server from starting before it can succeed.
func ExternalEtcd(c ops.Context) engine.Step {
	return engine.Step{
		Name: "external-etcd", Once: true,
		Done: func() bool { return !c.ControlPlane() || c.RunsEtcd() || c.Journal.Passed(journal.Preflight) },
		Run: func(ctx context.Context) error {
			_, err := HealthyExternalEtcd(ctx, c.Env)
			return err
		},
	}
}

// HealthyExternalEtcd returns one of its endpoints. It keeps `kubeadm init` from writing over another cluster.
func HealthyExternalEtcd(ctx context.Context, e ops.Env) (string, error) {
	external := e.Settings.ExternalEtcd
	client, err := external.Client()
	if err != nil {
		return "", event.Wait("ExternalEtcdCertificates", "the external etcd's certificates ("+err.Error()+")", "put them on every control plane, from cloudConfig or a before hook")
	}
	defer client.Close()
	endpoint, err := external.Healthy(ctx, client)
	if err != nil {
		return "", event.Wait("ExternalEtcdUnhealthy", "the external etcd ("+rest.Reason(err)+")", "check that it has a quorum, is open to this machine, and accepts its certificate")
	}
	if !e.Plan.MayFound() {
		return endpoint, nil
	}
	switch taken, err := etcd.HoldsAnother(ctx, client, endpoint, e.Settings.EtcdPrefix, e.Plan.Secrets.CA.Cert); {
	case errors.Is(err, etcd.ErrUnreadable):
		e.Host.Log.WarnContext(ctx, "the runner cannot tell whether the external etcd holds another cluster: "+err.Error())
	case err != nil:
		return "", err
	case taken:
		return "", event.ForeignData.Stop("the external etcd holds a cluster with another CA",
			"nothing was touched; use that cluster's secrets, an empty etcd, or another etcd-prefix for the API server")
	}
	return endpoint, nil
}
