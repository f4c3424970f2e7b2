package steps

import (
	"context"
	"errors"
	"net/http"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/leave"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// Observe changes nothing but the journal's list of peers.
func (d *departure) Observe(ctx context.Context) leave.Facts {
	mayVote := d.runsEtcd() && !d.journal.Passed(leave.Resigned)
	if d.unable != nil {
		if mayVote {
			return leave.Facts{Stake: membership.Unknown, Why: d.unable, API: d.unable}
		}
		return leave.Facts{API: d.unable}
	}
	facts := leave.Facts{API: d.reach(ctx)}
	if mayVote {
		facts.Stake, facts.Why = d.leaver.Survey(ctx)
	}
	if facts.API == nil && d.isControlPlane() {
		if facts.API = d.findRelief(ctx); facts.API != nil && !d.runsEtcd() {
			facts.Stake, facts.Why = membership.Last, engine.Stop(
				"no other API server answers, so this is the last control plane", "bring another up first, or pass --destroy-cluster")
		}
	}
	return facts
}

func (d *departure) reach(ctx context.Context) error {
	_, _, err := d.api.Connect(ctx)
	if err == nil && d.isControlPlane() {
		err = d.learnPeers(ctx)
	}
	switch code := rest.Code(err); {
	case err == nil:
		return nil
	case errors.Is(err, kube.ErrOtherCluster):
		return engine.Stop("the cluster at "+d.plan.Endpoint+" is not the one that this machine joined", "check where the endpoint leads")
	case !d.isControlPlane() && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		return engine.Fail("the cluster refuses the kubeconfig ("+rest.Reason(err)+")", "make a new one with `joinery kubeconfig`")
	default:
		return engine.Fail("the cluster cannot be reached at "+d.plan.Endpoint+" ("+rest.Reason(err)+")", "check the control planes and the balancer")
	}
}

// findRelief returns nil if the API can do without this machine's server.
func (d *departure) findRelief(ctx context.Context) error {
	if !rest.Listening(ctx, d.address, d.kubeadm.Settings.APIPort) {
		return nil
	}
	if _, _, err := kube.New(d.rest, func() kube.Routes { return d.routesVia(d.others(), "") }).Connect(ctx); err != nil {
		return engine.Fail("no other control plane's API server answers", "bring one back")
	}
	return nil
}
