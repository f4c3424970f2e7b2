// Package founding decides whether a first control plane founds a cluster or joins one.
//
// A rebuilt first control plane has the same CAs as the cluster that it once
// founded. Founding again would put two clusters behind one endpoint, and every
// client would trust both.
package founding

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
)

// Answer is what is found at an address.
type Answer int

// The answers.
const (
	// Silent is no server, which proves nothing.
	Silent Answer = iota
	// Unresolved is a name that cannot even be asked.
	Unresolved
	// Foreign is a server of another CA.
	Foreign
	// Ours is a server of this cluster's CA.
	Ours
)

const (
	// silentLooks gives a balancer that drops some connections, or has dead
	// backends, several chances to show a live one.
	silentLooks = 8
	// unresolvedLimit lets a resolver come up. After it the name counts as silent,
	// since some are only published once there is something behind them.
	unresolvedLimit = 2 * time.Minute
)

// Decider makes the decision. The caller must journal it before acting on it.
type Decider struct {
	Endpoint string
	// Others are the further places, as host:port, where the cluster might be.
	Others []string
	// Until ends the authority to found, unless Granted gives it back.
	Until   time.Time
	Granted func() bool
	Ask     func(ctx context.Context, address string) Answer

	began  time.Time
	silent int
}

// Attempt looks once, and returns the decision or what it waits for.
func (d *Decider) Attempt(ctx context.Context) (journal.Decision, error) {
	if d.began.IsZero() {
		d.began = time.Now()
	}
	addresses := append([]string{d.Endpoint}, d.Others...)
	answers := make([]Answer, len(addresses))
	var asks sync.WaitGroup
	for i, address := range addresses {
		asks.Go(func() { answers[i] = d.Ask(ctx, address) })
	}
	asks.Wait()

	if slices.Contains(answers, Ours) {
		return journal.Join, nil
	}
	if err := d.objection(ctx, answers[0]); err != nil {
		d.silent = 0
		return "", err
	}
	if d.silent++; d.silent < silentLooks {
		return "", event.Wait("LookingForCluster", "any sign that this cluster already exists", "")
	}
	return journal.Found, nil
}

// objection returns why the silence of everything else is not enough.
func (d *Decider) objection(ctx context.Context, endpoint Answer) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case endpoint == Foreign:
		return ForeignEndpoint(d.Endpoint)
	case time.Now().After(d.Until) && !d.Granted():
		return event.Alert("FoundingWindowClosed",
			fmt.Sprintf("a cluster to join at %s: the founding window closed at %s, so this machine will not found one",
				d.Endpoint, d.Until.UTC().Format(time.RFC3339)),
			"if this cluster does not exist anywhere, run `joinery-runner found` on this machine")
	case endpoint == Unresolved && time.Since(d.began) < unresolvedLimit:
		return event.Wait("EndpointUnresolved", "the name of the endpoint "+d.Endpoint+" to resolve", "create its DNS record, or check this machine's resolver")
	default:
		return nil
	}
}

// ForeignEndpoint is the wait for an endpoint that leads to somebody else. It is
// not a stop, since a DNS record or a balancer can be put right from outside.
func ForeignEndpoint(endpoint string) error {
	return event.Alert("ForeignEndpoint", "the endpoint "+endpoint+", which presents a certificate from another CA",
		"it leads to another cluster, or to a balancer that ends TLS; point it at this cluster's control planes over plain TCP, "+
			"or generate the userdata from that cluster's secrets file")
}
