package steps

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// tokenGrace covers an API server that has just started and does not know every token yet.
const tokenGrace = 15 * time.Second

var errNotFounded = engine.Wait("the first control plane to finish founding the cluster", "see its console")

// routes keeps control planes off the balancer wherever another way is known.
func (n *Node) routes() kube.Routes {
	routes := kube.Routes{Endpoint: n.plan.Endpoint, UID: n.journal.State().ClusterUID}
	if n.founds() {
		routes.Endpoint = ""
	}
	if n.isControlPlane() {
		for _, host := range n.controlPlaneHosts() {
			routes.Direct = append(routes.Direct, n.apiServerAt(host))
		}
	}
	return routes
}

func (n *Node) controlPlaneHosts() []string {
	state := n.journal.State()
	if state.Decision == journal.Found {
		return []string{state.Address}
	}
	hosts := slices.Concat(state.Peers, n.plan.ControlPlane.Addresses)
	if n.dir.HasEtcd() || !n.runsEtcd() && n.journal.Passed(stepKubeletStart) {
		hosts = append(hosts, state.Address)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// learnPeers journals where the control planes are, for when the endpoint is not there to ask.
func (n *Node) learnPeers(ctx context.Context) error {
	// Either may lag: a pod's mirror by some seconds, and an API server behind its etcd member.
	servers, serversErr := n.api.APIServerHosts(ctx)
	members, membersErr := n.api.EtcdHosts(ctx)
	hosts := slices.Compact(slices.Sorted(slices.Values(append(servers, members...))))
	if err := cmp.Or(serversErr, membersErr); err != nil || len(hosts) == 0 {
		return err
	}
	return n.journal.Update(func(s *journal.State) { s.Peers = hosts })
}

// connect returns an API server that works now, or says what is in the way.
func (n *Node) connect(ctx context.Context) (server, uid string, err error) {
	server, uid, err = n.api.Connect(ctx)
	if rest.Code(err) != http.StatusUnauthorized {
		n.tokenRefused.Reset()
	}
	if err != nil {
		return "", "", n.explainOutage(ctx, err)
	}
	return server, uid, nil
}

func (n *Node) explainOutage(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, kube.ErrOtherCluster):
		return engine.Stop("the cluster at "+n.plan.Endpoint+" is not the one that this machine began to join: "+err.Error(),
			"it was founded twice with the same secrets; leave one cluster behind the endpoint, and replace this machine if it is the new one")
	case rest.Code(err) == http.StatusUnauthorized && !n.isControlPlane():
		return n.explainRefusedToken(ctx)
	case rest.Code(err) == http.StatusUnauthorized:
		return engine.Wait("the API server to accept this machine's certificate", "check this machine's clock")
	case rest.Code(err) == http.StatusForbidden:
		return errNotFounded
	case n.founds():
		return engine.Wait("this machine's API server ("+rest.Reason(err)+")", apiServerAdvice)
	case founding.Classify(n.ca, err) == founding.Foreign:
		return founding.ForeignEndpoint(n.plan.Endpoint)
	}
	if n.runsEtcd() {
		if _, err := n.etcd.Members(ctx); errors.Is(err, etcd.ErrNoQuorum) {
			return membership.ErrNoQuorum
		}
	}
	return engine.Wait("the endpoint "+n.plan.Endpoint+" ("+rest.Reason(err)+")",
		"check that the first control plane has booted and that the balancer is open to this machine; "+
			"a cluster that did work may have lost etcd's quorum, so boot any control plane that is down")
}

// explainRefusedToken tells a token that is not there yet from one that is not there any more.
func (n *Node) explainRefusedToken(ctx context.Context) error {
	id, _, _ := strings.Cut(n.plan.Secrets.WorkerToken, ".")
	advice := "it has expired or was revoked; see `joinery token list`, and start again from userdata that was generated with a valid token"
	if n.plan.SecretsFrom != nil {
		advice = "it has expired or was revoked; see `joinery token list`, store a worker.keys.json made with a valid token, then `systemctl restart joinery`"
	}

	if !n.isFounded(ctx, n.plan.Endpoint) {
		n.tokenRefused.Reset()
		return engine.Wait("the cluster to accept worker token "+id, "if the cluster has long been founded, "+advice)
	}
	if n.tokenRefused.See(id) < tokenGrace {
		return engine.Wait("the cluster to accept worker token "+id, "")
	}
	return engine.Stop("the cluster refuses worker token "+id, advice)
}
