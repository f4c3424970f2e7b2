package steps

import (
	"context"
	"sync"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// etcdMachine is this machine as the membership protocol sees it.
type etcdMachine struct{ *Node }

func (m etcdMachine) Disk() (membership.Disk, error) {
	files, log, err := m.etcdData.Contents()
	return membership.Disk{MemberID: m.journal.State().MemberID, Manifest: m.dir.HasEtcd(), Files: files, Data: log}, err
}

func (m etcdMachine) Adopt(memberID string) error {
	return m.journal.Update(func(s *journal.State) { s.MemberID, s.EtcdClusterID = memberID, m.etcd.ClusterID() })
}

func (m etcdMachine) CountCallers(ctx context.Context, want int) (int, error) {
	return etcd.CountCallers(ctx, m.address, want)
}

// Start has kubeadm write etcd's manifest and promote the member, which it finds already added.
func (m etcdMachine) Start(ctx context.Context) error {
	server, _, err := m.connect(ctx)
	if err != nil {
		return err
	}
	watchCtx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { m.followManifest(watchCtx) })
	err = m.joinPhases(ctx, server, "etcd-join")
	cancel()
	watcher.Wait()
	if err != nil {
		return err
	}
	return m.dir.Sync()
}

// followManifest acts the moment that etcd's manifest appears. It must be on disk
// before the member votes, and the API server takes longer to start than etcd does.
func (m etcdMachine) followManifest(ctx context.Context) {
	for !m.dir.HasEtcd() {
		if engine.Sleep(ctx, 50*time.Millisecond) != nil {
			return
		}
	}
	// Both are done again, with their errors, before the next step ends.
	_ = m.dir.Sync()
	_ = m.dir.Release()
}

func (m etcdMachine) SetAside(ctx context.Context) error {
	if err := m.dir.RemoveEtcd(); err != nil {
		return err
	}
	if err := m.dir.HoldBack(); err != nil {
		return err
	}
	// A new kubelet has forgotten the pod, and so will not start it again or hold its failures against the next.
	if err := m.restartKubelet(ctx); err != nil {
		return err
	}
	// Nor will it stop the pod: it stops none before it has reached an API server.
	runtime := m.runtime()
	defer runtime.Close()
	if err := runtime.RemovePod(ctx, "kube-system", "etcd-"+m.name); err != nil {
		return err
	}
	aside, err := m.etcdData.SetAside()
	if aside != "" && err == nil {
		m.log.InfoContext(ctx, "the removed member's data is in "+aside)
	}
	return err
}

// Presence also counts the claim on a name as a heartbeat, for a voter whose Node does not exist yet.
func (m etcdMachine) Presence(ctx context.Context, name string) (membership.Presence, error) {
	_, err := m.api.Node(ctx, name)
	if err != nil && !kube.IsNotFound(err) {
		return membership.Presence{}, err
	}
	presence := membership.Presence{Node: err == nil}
	namespaces := []string{kube.NodeLeaseNamespace, claim.Namespace}
	if name == m.name {
		namespaces = namespaces[:1] // that claim is this machine's own
	}
	for _, namespace := range namespaces {
		lease, err := m.api.Lease(ctx, namespace, name)
		if err != nil && !kube.IsNotFound(err) {
			return membership.Presence{}, err
		}
		presence.Heartbeat += lease.Spec.RenewTime + " "
	}
	return presence, nil
}
