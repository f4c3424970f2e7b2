package claim

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
)

var errNotFound = &rest.Refusal{Code: http.StatusNotFound}

// cluster has one other machine of the same name.
type cluster struct {
	// claimedBy holds the claim that workers can write, and guardedBy that of control planes.
	claimedBy, guardedBy string
	// ready is the Node's condition, or empty for no Node. role is control-plane or worker, if that shows.
	ready, role, bootID string
	// alive renews all that the other has. stubborn also takes its claim back at once.
	alive, stubborn bool
}

func (c *cluster) holder(namespace string) *string {
	if namespace == "kube-system" {
		return &c.guardedBy
	}
	return &c.claimedBy
}

func (c *cluster) Node(context.Context, string) (node kube.Node, err error) {
	if c.ready == "" {
		return node, errNotFound
	}
	node.Metadata.Labels = map[string]string{"node-role.kubernetes.io/" + c.role: ""}
	if c.role == "worker" {
		node.Metadata.Annotate(progress.Key, `{"id": "other", "name": "w1", "pool": "general", "state": "done"}`)
	}
	node.Status.Conditions, node.Status.NodeInfo.BootID = []kube.Condition{{Type: "Ready", Status: c.ready}}, c.bootID
	return node, nil
}

func (c *cluster) DeleteNode(context.Context, kube.Node) error {
	c.ready = ""
	return nil
}

func (c *cluster) Lease(_ context.Context, namespace, _ string) (lease kube.Lease, err error) {
	if namespace != kube.NodeLeaseNamespace && *c.holder(namespace) == "" {
		return lease, errNotFound
	}
	beat := "long ago"
	if c.alive {
		beat = time.Now().Truncate(renewEvery).String()
	}
	lease.Spec.Holder, lease.Spec.RenewTime, lease.Metadata = *c.holder(namespace), beat, kube.Meta{Namespace: namespace, ResourceVersion: beat}
	return lease, nil
}

func (c *cluster) SwapLease(_ context.Context, lease kube.Lease) error {
	if c.stubborn && lease.Metadata.Namespace == progress.Namespace {
		return &rest.Refusal{Code: http.StatusConflict}
	}
	*c.holder(lease.Metadata.Namespace) = lease.Spec.Holder
	return nil
}

func (c *cluster) DeleteLease(_ context.Context, lease kube.Lease) error {
	*c.holder(lease.Metadata.Namespace) = ""
	return nil
}

func TestAttempt(t *testing.T) {
	const limit, worker, controlPlane = 5 * time.Minute, false, true
	for name, test := range map[string]struct {
		controlPlane bool
		cluster      cluster
		after        time.Duration
		reason       event.Reason
	}{
		"a free name":                     {},
		"its own claim and Node":          {cluster: cluster{claimedBy: "me", ready: "True", bootID: "mine", alive: true}},
		"a twin that is joining":          {worker, cluster{claimedBy: "other", alive: true}, renewEvery, "NameTaken"},
		"a twin with no pod network":      {worker, cluster{ready: "False", alive: true}, renewEvery, "NameTaken"},
		"a predecessor found dead":        {cluster: cluster{ready: "Unknown", role: "worker"}},
		"a predecessor that died joining": {worker, cluster{claimedBy: "other", ready: "False"}, duration, ""},
		"a predecessor still marked live": {worker, cluster{ready: "True"}, limit, "NodeExists"},
		"a dead control plane's Node":     {worker, cluster{ready: "Unknown", role: "control-plane"}, limit, "NodeIsControlPlane"},
		"a live control plane's Node":     {worker, cluster{ready: "True", role: "control-plane", alive: true}, renewEvery, "NameTaken"},

		"a control plane's predecessor":    {controlPlane, cluster{guardedBy: "other", claimedBy: "other", ready: "Unknown", role: "control-plane"}, duration, ""},
		"a control plane's twin":           {controlPlane, cluster{guardedBy: "other", claimedBy: "other", alive: true}, renewEvery, "NameTaken"},
		"a dead worker's Node":             {controlPlane, cluster{ready: "Unknown", role: "worker"}, 0, ""},
		"a worker that renews a claim":     {controlPlane, cluster{claimedBy: "other", alive: true}, duration, ""},
		"a worker that wins every dispute": {controlPlane, cluster{claimedBy: "other", alive: true, stubborn: true}, duration, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			before := test.cluster
			began, claim := time.Now(), New(&test.cluster, Machine{Name: "w1", ID: "me", BootID: "mine", ControlPlane: test.controlPlane})
			err := claim.Attempt(t.Context())
			for event.IsWait(err) && time.Since(began) < limit {
				time.Sleep(time.Second)
				err = claim.Attempt(t.Context())
			}
			if took := time.Since(began); took != test.after || event.Of(err).Reason != test.reason || (err == nil) != (test.reason == "") || err == nil && !claim.Held() {
				t.Errorf("%s: got %v after %s", name, err, took)
			}
			if deleted := test.cluster.ready != before.ready; deleted != (test.controlPlane && before.role == "worker") {
				t.Errorf("%s: the Node was deleted: %t", name, deleted)
			}

			rival := test.cluster.claimedBy == "other"
			claim.Release(t.Context())
			if left := test.cluster.claimedBy != ""; left != rival || test.cluster.guardedBy == "me" {
				t.Errorf("%s: after Release there is %+v", name, test.cluster)
			}
		})
	}
}
