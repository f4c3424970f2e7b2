// Package claim makes sure that no other live machine has this one's name.
//
// Two kubelets with one name overwrite each other's Node without any error. A
// machine that has joined shows itself by its Node's heartbeat. One that is still
// joining holds a Lease of its name, which settles it between twins that boot together.
package claim

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/steady"
)

// Namespace holds the claims and the runners' progress, and nothing else that the worker token could change.
const Namespace = progress.Namespace

const (
	// duration and renewEvery match a kubelet's heartbeat.
	duration   = 40 * time.Second
	renewEvery = 10 * time.Second
)

// Cluster is the API.
type Cluster interface {
	Node(ctx context.Context, name string) (kube.Node, error)
	Lease(ctx context.Context, namespace, name string) (kube.Lease, error)
	SwapLease(ctx context.Context, lease kube.Lease) error
	DeleteLease(ctx context.Context, lease kube.Lease) error
}

// Claim is one machine's claim on a name.
type Claim struct {
	Cluster Cluster
	Name    string
	// ID is the journal's, and BootID the kernel's.
	ID, BootID string

	held             atomic.Bool
	rival, heartbeat steady.Watch
}

// Held reports whether the claim was this machine's when it last looked.
func (c *Claim) Held() bool { return c.held.Load() }

// Attempt returns nil once the name is this machine's to register.
func (c *Claim) Attempt(ctx context.Context) error {
	claimErr := c.take(ctx)
	if claimErr != nil && !errors.As(claimErr, new(*engine.Waiting)) {
		return claimErr
	}
	// Also while a dead rival's claim runs out, so that the two waits overlap.
	if err := c.checkNode(ctx); err != nil {
		return err
	}
	return claimErr
}

func (c *Claim) take(ctx context.Context) error {
	lease, err := c.Cluster.Lease(ctx, Namespace, c.Name)
	switch {
	case kube.IsNotFound(err):
		lease = kube.Lease{Metadata: kube.Meta{Namespace: Namespace, Name: c.Name}}
	case err != nil:
		c.rival.Reset()
		return err
	case lease.Spec.Holder == c.ID && c.Held():
		return nil
	case lease.Spec.Holder != c.ID:
		c.held.Store(false)
		if c.rival.Changed(lease.Metadata.ResourceVersion) {
			return c.twin("is joining")
		}
		if c.rival.See(lease.Metadata.ResourceVersion) < duration {
			return engine.Wait("another machine's claim on the name "+c.Name+" to run out", "")
		}
	}
	lease.Renew(c.ID, duration)
	err = c.Cluster.SwapLease(ctx, lease)
	if kube.IsConflict(err) {
		return engine.Wait("another machine that wants the name "+c.Name, "")
	}
	c.held.Store(err == nil)
	return err
}

func (c *Claim) checkNode(ctx context.Context) error {
	node, err := c.Cluster.Node(ctx, c.Name)
	if kube.IsNotFound(err) || err == nil && node.Status.NodeInfo.BootID == c.BootID {
		return nil
	}
	var heartbeat kube.Lease
	if err == nil {
		heartbeat, err = c.Cluster.Lease(ctx, kube.NodeLeaseNamespace, c.Name)
	}
	if err != nil && !kube.IsNotFound(err) {
		c.heartbeat.Reset()
		return err
	}
	if c.heartbeat.Changed(heartbeat.Spec.RenewTime) {
		return c.twin("has joined")
	}
	silent := c.heartbeat.See(heartbeat.Spec.RenewTime)
	// kubeadm refuses to take over a Node that is still marked Ready.
	if node.Ready() == "Unknown" || node.Ready() != "True" && silent >= duration {
		return nil
	}
	return engine.Wait("the Node "+c.Name+", which already exists, to be found dead",
		"if this machine replaces it, that takes under a minute, or `kubectl delete node "+c.Name+"`")
}

func (c *Claim) twin(what string) error {
	return engine.Stop("two machines share the name "+c.Name+": the other "+what+" and is alive",
		"give this machine a hostname of its own, or switch the other off, then `systemctl restart joinery`")
}

// Keep renews the claim, whenever it is held, until ctx ends.
func (c *Claim) Keep(ctx context.Context) {
	for engine.Sleep(ctx, renewEvery) == nil {
		if !c.Held() {
			continue
		}
		lease, err := c.Cluster.Lease(ctx, Namespace, c.Name)
		if kube.IsNotFound(err) || err == nil && lease.Spec.Holder != c.ID {
			c.held.Store(false)
		} else if err == nil {
			lease.Renew(c.ID, duration)
			_ = c.Cluster.SwapLease(ctx, lease) // the next round finds out what came of it
		}
	}
}

// Release gives the claim up. One that is left behind only makes the next machine
// of this name wait for it to run out.
func (c *Claim) Release(ctx context.Context) {
	if lease, err := c.Cluster.Lease(ctx, Namespace, c.Name); err == nil && lease.Spec.Holder == c.ID {
		_ = c.Cluster.DeleteLease(ctx, lease)
	}
}
