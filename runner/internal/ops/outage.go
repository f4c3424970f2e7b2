package ops

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// tokenGrace covers an API server that has just started and does not know every token yet.
const tokenGrace = 15 * time.Second

// APIServerAdvice is for a machine whose own API server does not serve.
const APIServerAdvice = "see `journalctl -u kubelet`, and the logs of etcd and kube-apiserver under /var/log/pods"

// ErrNotFounded is the wait for a cluster that answers, but is not open to joiners yet.
var ErrNotFounded = event.Wait("NotFounded", "the control planes to finish founding the cluster", "see their consoles")

// Connect returns an API server that works now, or says what is in the way.
func (c *Cluster) Connect(ctx context.Context) (server, uid string, err error) {
	server, uid, err = c.API.Connect(ctx)
	if rest.Code(err) != http.StatusUnauthorized {
		c.tokenRefused.Reset()
	}
	if err != nil {
		return "", "", c.explainOutage(ctx, err)
	}
	return server, uid, nil
}

func (c *Cluster) explainOutage(ctx context.Context, err error) error {
	endpoint := c.env.Plan.Endpoint
	switch {
	case errors.Is(err, kube.ErrOtherCluster):
		return event.OtherCluster.Stop("the cluster at "+endpoint+" is not the one that this machine began to join: "+err.Error(),
			"it was founded twice with the same secrets; leave one cluster behind the endpoint, and replace this machine if it is the new one")
	case rest.Code(err) == http.StatusUnauthorized && !c.env.ControlPlane():
		return c.explainRefusedToken(ctx)
	case rest.Code(err) == http.StatusUnauthorized:
		return event.Wait("CertificateNotAccepted", "the API server to accept this machine's certificate", "check this machine's clock")
	case rest.Code(err) == http.StatusForbidden:
		return ErrNotFounded
	case c.env.Founds():
		return event.Wait("APIServerNotReady", "this machine's API server ("+rest.Reason(err)+")", APIServerAdvice)
	case founding.IsForeign(c.CA, err):
		return founding.ForeignEndpoint(endpoint)
	}
	if c.Etcd != nil {
		if _, err := c.Etcd.Client.Members(ctx); errors.Is(err, etcd.ErrNoQuorum) {
			return membership.ErrNoQuorum
		}
	}
	return event.Wait("EndpointUnreachable", "the endpoint "+endpoint+" ("+rest.Reason(err)+")",
		"check that the first control plane has booted and that the balancer is open to this machine; "+
			"a cluster that did work may have lost etcd's quorum, so boot any control plane that is down")
}

// explainRefusedToken tells a token that is not there yet from one that is not there any more.
func (c *Cluster) explainRefusedToken(ctx context.Context) error {
	id, _, _ := strings.Cut(c.env.Plan.Secrets.WorkerToken, ".")
	advice := "it has expired or was revoked; see `joinery token list`, and start again from userdata that was generated with a valid token"
	if c.env.Plan.SecretsFrom != nil {
		advice = "it has expired or was revoked; see `joinery token list`, store a worker.keys.json made with a valid token, then `systemctl restart joinery`"
	}

	if !c.IsFounded(ctx, c.env.Plan.Endpoint) {
		c.tokenRefused.Reset()
		return event.Wait("TokenNotAccepted", "the cluster to accept worker token "+id, "if the cluster has long been founded, "+advice)
	}
	if c.tokenRefused.See(id) < tokenGrace {
		return event.Wait("TokenNotAccepted", "the cluster to accept worker token "+id, "")
	}
	return event.TokenRefused.Stop("the cluster refuses worker token "+id, advice)
}
