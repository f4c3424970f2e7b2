package leave

import (
	"context"
	"errors"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/kubevip"
	"github.com/joinery/joinery/runner/internal/ops/steps"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

const (
	// shutdownLimit is the 30 s that the kubelet gives a static pod, and a little more.
	shutdownLimit = 35 * time.Second
	// handOverLimit is long for kube-vip, which only has to give up a lease.
	handOverLimit = 10 * time.Second
	// lastRequests lets those end that began before the port closed. Watches would never.
	lastRequests = 2 * time.Second
)

func (m *member) kubeVIP() kubevip.File { return kubevip.File(m.Host.Root + kubevip.ManifestPath) }

func (m *member) Resign(ctx context.Context) error {
	switch {
	case !m.ControlPlane():
		return nil
	case !m.RunsEtcd():
		return membership.RetireServer(ctx, m.cluster.Lock(), m.address, m, m.Host.Log)
	}
	// A machine whose member has gone already may still have its API server.
	return engine.InTurn(m.leaver.Attempt, m.Retire)(ctx)
}

func (m *member) HandOver(ctx context.Context, from, to etcd.Member) (bool, error) {
	return m.cluster.Etcd.HandOver(ctx, from, to)
}

// Retire stops kube-vip and then the API server, which kube-vip needs to hand its address over.
func (m *member) Retire(ctx context.Context) error {
	if err := m.checkRelief(ctx); err != nil {
		return err
	}
	if err := m.Journal.Pass(journal.LeaveCommitted); err != nil {
		return err
	}
	m.retiring.Store(true)
	_, _, _ = m.cluster.API.Connect(ctx) // moves to another server; a failure shows in the next request

	if err := m.kubeVIP().Hide(); err != nil {
		return err
	}
	if address := m.kubeVIP().Address(); m.Host.Network.HasAddress(address) {
		m.Host.Log.InfoContext(ctx, "handing over the virtual IP "+address)
		m.awaitKubelet(ctx, handOverLimit, func() bool { return !m.Host.Network.HasAddress(address) })
	}

	if err := m.Host.Kubernetes.HoldBack(); err != nil {
		return err
	}
	closed := func() bool { return !m.serving(ctx) }
	if !closed() {
		m.Host.Log.InfoContext(ctx, "shutting down this machine's API server")
		m.awaitKubelet(ctx, shutdownLimit, closed)
		if err := engine.Sleep(ctx, lastRequests); err != nil {
			return err
		}
	}
	// For a kubelet that is broken. If the runtime is too, the step that stops the machine says so.
	runtime := m.Runtime()
	defer runtime.Close()
	for _, pod := range []string{"kube-vip-", "kube-apiserver-"} {
		_ = runtime.RemovePod(ctx, "kube-system", pod+m.name)
	}
	return steps.DropVirtualIP(ctx, m.Host, m.address)
}

// awaitKubelet gives the kubelet, if it runs, so long to stop a pod gracefully.
func (m *member) awaitKubelet(ctx context.Context, limit time.Duration, stopped func() bool) {
	if state, _ := m.Host.Kubelet.Property(ctx, "ActiveState"); state != "active" {
		return
	}
	for began := time.Now(); !stopped() && time.Since(began) < limit; {
		if engine.Sleep(ctx, 200*time.Millisecond) != nil {
			return
		}
	}
}

func (m *member) Reinstate() error {
	if !m.ControlPlane() || m.RunsEtcd() && !m.Host.Kubernetes.HasEtcd() {
		return nil
	}
	return errors.Join(m.Host.Kubernetes.Release(), m.kubeVIP().Show())
}
