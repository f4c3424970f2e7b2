// Package claim makes sure that no other live machine has this one's name.
//
// Two kubelets with one name overwrite each other's Node without any error. A
// machine that has joined shows itself by its Node's heartbeat. One that is still
// joining holds a Lease of its name, which settles it between twins that boot together.
package claim

import (
	"cmp"
	"context"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/steady"
)

const (
	// duration and renewEvery match a kubelet's heartbeat.
	duration   = 40 * time.Second
	renewEvery = 10 * time.Second
)

// Cluster is the API.
type Cluster interface {
	Node(ctx context.Context, name string) (kube.Node, error)
	DeleteNode(ctx context.Context, node kube.Node) error
	Lease(ctx context.Context, namespace, name string) (kube.Lease, error)
	SwapLease(ctx context.Context, lease kube.Lease) error
	DeleteLease(ctx context.Context, lease kube.Lease) error
}

// Machine is one that wants a name.
type Machine struct {
	Name string
	// ID is the journal's, and BootID the kernel's.
	ID, BootID   string
	ControlPlane bool
}

// Claim is one machine's claim on a name.
type Claim struct {
	cluster Cluster
	me      Machine
	// The first of the leases is the one that counts.
	leases    []*lease
	heartbeat steady.Watch
}

// ControlPlaneLease says where a control plane claims a name. No worker can write there.
func ControlPlaneLease(name string) kube.Meta {
	return kube.Meta{Namespace: "kube-system", Name: "joinery-name." + name}
}

// New makes no request.
func New(cluster Cluster, me Machine) *Claim {
	shared := &lease{at: kube.Meta{Namespace: progress.Namespace, Name: me.Name}, courtesy: me.ControlPlane}
	if me.ControlPlane {
		return &Claim{cluster: cluster, me: me, leases: []*lease{{at: ControlPlaneLease(me.Name)}, shared}}
	}
	return &Claim{cluster: cluster, me: me, leases: []*lease{shared}}
}

// Held reports whether the claim was this machine's when it last looked.
func (c *Claim) Held() bool { return c.leases[0].held.Load() }

// Attempt returns nil once the name is this machine's to register.
func (c *Claim) Attempt(ctx context.Context) error {
	// It looks at everything each time, so that the waits overlap.
	var waiting error
	for _, l := range c.leases {
		if err := c.take(ctx, l); event.IsWait(err) {
			waiting = err
		} else if err != nil {
			return err
		}
	}
	return cmp.Or(c.checkNode(ctx), waiting)
}

func (c *Claim) twin(what string) error {
	return event.NameTaken.Stop("two machines share the name "+c.me.Name+": the other "+what+" and is alive",
		"give this machine a hostname of its own, or switch the other off, then `systemctl restart joinery`")
}

// Keep renews the claim, whenever it is held, until ctx ends.
func (c *Claim) Keep(ctx context.Context) {
	for engine.Sleep(ctx, renewEvery) == nil {
		for _, l := range c.leases {
			c.renew(ctx, l)
		}
	}
}

// Release gives the claim up. One that is left behind only makes the next machine
// of this name wait for it to run out.
func (c *Claim) Release(ctx context.Context) {
	for _, l := range c.leases {
		if found, err := c.cluster.Lease(ctx, l.at.Namespace, l.at.Name); err == nil && found.Spec.Holder == c.me.ID {
			_ = c.cluster.DeleteLease(ctx, found)
		}
	}
}
