package leave

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// Observe changes nothing but the journal's list of peers.
func (m *member) Observe(ctx context.Context) Facts {
	mayVote := m.RunsEtcd() && !m.Journal.Passed(journal.LeaveResigned)
	if m.unable != nil {
		if mayVote {
			return Facts{Stake: membership.Unknown, Why: m.unable, API: m.unable}
		}
		return Facts{API: m.unable}
	}
	facts := Facts{API: m.reach(ctx)}
	if mayVote {
		facts.Stake, facts.Why = m.leaver.Survey(ctx)
	}
	if facts.API == nil && m.ControlPlane() {
		if facts.API = m.checkRelief(ctx); facts.API != nil && !m.RunsEtcd() {
			facts.Stake, facts.Why = membership.Last, membership.ErrLastServer
		}
	}
	return facts
}

func (m *member) reach(ctx context.Context) error {
	_, _, err := m.cluster.API.Connect(ctx)
	if err == nil && m.ControlPlane() {
		_, err = m.cluster.LearnPeers(ctx)
	}
	switch code := rest.Code(err); {
	case err == nil:
		return nil
	case errors.Is(err, kube.ErrOtherCluster):
		return event.OtherCluster.Stop("the cluster at "+m.Plan.Endpoint+" is not the one that this machine joined", "check where the endpoint leads")
	case !m.ControlPlane() && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		return event.Fail("KubeconfigRefused", "the cluster refuses the kubeconfig ("+rest.Reason(err)+")", "make a new one with `joinery kubeconfig`")
	default:
		return event.Fail("EndpointUnreachable", "the cluster cannot be reached at "+m.Plan.Endpoint+" ("+rest.Reason(err)+")", "check the control planes and the balancer")
	}
}

// Servers implements [membership.APIServers].
func (m *member) Servers(ctx context.Context) (own bool, others []string) {
	others = m.others()
	var looks sync.WaitGroup
	for i, host := range others {
		looks.Go(func() {
			if m.cluster.API.Check(ctx, m.APIServerAt(host)) != nil {
				others[i] = ""
			}
		})
	}
	looks.Wait()
	return m.serving(ctx), slices.DeleteFunc(others, func(host string) bool { return host == "" })
}

func (m *member) serving(ctx context.Context) bool {
	return m.Host.Network.HasAddress(m.address) && m.Host.Network.Listening(ctx, m.address, m.Settings.APIPort)
}

// checkRelief returns nil if the API can do without this machine's server.
func (m *member) checkRelief(ctx context.Context) error {
	if own, others := m.Servers(ctx); own && len(others) == 0 {
		return event.Fail("NoOtherAPIServer", "no other control plane's API server answers", "bring one back")
	}
	return nil
}
