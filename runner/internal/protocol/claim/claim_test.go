package claim

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
)

var errNotFound = &rest.Refusal{Code: http.StatusNotFound}

// cluster has one other machine of the same name.
type cluster struct {
	// claimedBy holds the claim, and ready is the Node's condition. Either may be empty for none.
	claimedBy, ready, bootID string
	alive                    bool
}

func (c *cluster) Node(context.Context, string) (node kube.Node, err error) {
	if c.ready == "" {
		return node, errNotFound
	}
	node.Status.Conditions, node.Status.NodeInfo.BootID = []kube.Condition{{Type: "Ready", Status: c.ready}}, c.bootID
	return node, nil
}

func (c *cluster) Lease(_ context.Context, namespace, _ string) (lease kube.Lease, err error) {
	if namespace == Namespace && c.claimedBy == "" {
		return lease, errNotFound
	}
	beat := "long ago"
	if c.alive {
		beat = time.Now().Truncate(renewEvery).String()
	}
	lease.Spec.Holder, lease.Spec.RenewTime, lease.Metadata.ResourceVersion = c.claimedBy, beat, beat
	return lease, nil
}

func (c *cluster) SwapLease(_ context.Context, lease kube.Lease) error {
	c.claimedBy = lease.Spec.Holder
	return nil
}

func (c *cluster) DeleteLease(context.Context, kube.Lease) error {
	c.claimedBy = ""
	return nil
}

func TestAttempt(t *testing.T) {
	const limit = 5 * time.Minute
	for name, test := range map[string]struct {
		cluster cluster
		after   time.Duration
		stops   bool
	}{
		"a free name":                     {},
		"its own claim and Node":          {cluster: cluster{claimedBy: "me", ready: "True", bootID: "mine", alive: true}},
		"a twin that is joining":          {cluster{claimedBy: "other", alive: true}, renewEvery, true},
		"a twin with no pod network":      {cluster{ready: "False", alive: true}, renewEvery, true},
		"a predecessor found dead":        {cluster: cluster{ready: "Unknown"}},
		"a predecessor that died joining": {cluster{claimedBy: "other", ready: "False"}, duration, false},
		"a predecessor still marked live": {cluster{ready: "True"}, limit, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, claim := time.Now(), Claim{Cluster: &test.cluster, Name: "w1", ID: "me", BootID: "mine"}
			err := claim.Attempt(t.Context())
			for errors.As(err, new(*engine.Waiting)) && time.Since(began) < limit {
				time.Sleep(time.Second)
				err = claim.Attempt(t.Context())
			}
			if took := time.Since(began); took != test.after || errors.As(err, new(*engine.Stopped)) != test.stops || err == nil && !claim.Held() {
				t.Errorf("%s: got %v after %s", name, err, took)
			}

			rival := test.cluster.claimedBy == "other"
			claim.Release(t.Context())
			if left := test.cluster.claimedBy != ""; left != rival {
				t.Errorf("%s: after Release the claim is %q's", name, test.cluster.claimedBy)
			}
		})
	}
}
