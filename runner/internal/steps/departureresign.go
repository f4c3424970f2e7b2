package steps

import (
	"context"
	"errors"
	"time"

	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/leave"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/kubevip"
)

const vipPod leave.KubeVIP = kubevip.ManifestPath

const (
	// shutdownLimit is the 30 s that the kubelet gives a static pod, and a little more.
	shutdownLimit = 35 * time.Second
	// handOverLimit is long for kube-vip, which only has to give up a lease.
	handOverLimit = 10 * time.Second
	// lastRequests lets those end that began before the port closed. Watches would never.
	lastRequests = 2 * time.Second
)

func (d *departure) Resign(ctx context.Context) error {
	if !d.isControlPlane() {
		return nil
	}
	if d.leaver != nil {
		if err := d.leaver.Attempt(ctx); err != nil {
			return err
		}
	}
	return d.Retire(ctx)
}

func (d *departure) HandOver(ctx context.Context, from, to etcd.Member) (bool, error) {
	return d.etcd.HandOver(ctx, from, to)
}

// Retire stops kube-vip and then the API server, which kube-vip needs to hand its address over.
func (d *departure) Retire(ctx context.Context) error {
	if err := d.findRelief(ctx); err != nil {
		return err
	}
	if err := d.journal.Pass(leave.Committed); err != nil {
		return err
	}
	d.retiring.Store(true)
	_, _, _ = d.api.Connect(ctx) // moves to another server; a failure shows in the next request

	if err := vipPod.Hide(); err != nil {
		return err
	}
	if address := vipPod.Address(); host.HasAddress(address) {
		d.log.InfoContext(ctx, "handing over the virtual IP "+address)
		d.awaitKubelet(ctx, handOverLimit, func() bool { return !host.HasAddress(address) })
	}

	if err := d.dir.HoldBack(); err != nil {
		return err
	}
	closed := func() bool { return !rest.Listening(ctx, d.address, d.kubeadm.Settings.APIPort) }
	if !closed() {
		d.log.InfoContext(ctx, "shutting down this machine's API server")
		d.awaitKubelet(ctx, shutdownLimit, closed)
		if err := engine.Sleep(ctx, lastRequests); err != nil {
			return err
		}
	}
	// For a kubelet that is broken. If the runtime is too, the step that stops the machine says so.
	runtime := d.runtime()
	defer runtime.Close()
	for _, pod := range []string{"kube-vip-", "kube-apiserver-"} {
		_ = runtime.RemovePod(ctx, "kube-system", pod+d.name)
	}
	return d.dropVirtualIP(ctx)
}

// awaitKubelet gives the kubelet, if it runs, so long to stop a pod gracefully.
func (d *departure) awaitKubelet(ctx context.Context, limit time.Duration, stopped func() bool) {
	if state, _ := host.Kubelet.Property(ctx, "ActiveState"); state != "active" {
		return
	}
	for began := time.Now(); !stopped() && time.Since(began) < limit; {
		if engine.Sleep(ctx, 200*time.Millisecond) != nil {
			return
		}
	}
}

func (d *departure) dropVirtualIP(ctx context.Context) error {
	if address := vipPod.Address(); address != "" && address != d.address {
		return leave.DropAddress(ctx, address)
	}
	return nil
}

func (d *departure) Reinstate() error {
	if !d.isControlPlane() || d.runsEtcd() && !d.dir.HasEtcd() {
		return nil
	}
	return errors.Join(d.dir.Release(), vipPod.Show())
}
