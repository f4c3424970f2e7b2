package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/remote/etcd"
	"github.com/joinery/joinery/internal/remote/kube"
	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
)

// read is remote with a result.
func read[T any](ctx context.Context, p *process, effect string, get func() (T, error)) (T, error) {
	// A delayed request must not write to what the caller has moved on from.
	results := make(chan T, 1)
	err := p.remote(ctx, effect, func() error {
		result, err := get()
		results <- result
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return <-results, nil
}

func copyOf(lease kube.Lease) kube.Lease {
	lease.Metadata.Annotations = maps.Clone(lease.Metadata.Annotations)
	return lease
}

func (p *process) Lease(ctx context.Context, _, _ string) (kube.Lease, error) {
	return read(ctx, p, "read", func() (kube.Lease, error) {
		if p.w.lease == nil {
			return kube.Lease{}, event.Wait("Model", "the cluster", "")
		}
		return copyOf(*p.w.lease), nil
	})
}

func (p *process) SwapLease(ctx context.Context, lease kube.Lease) error {
	w, lease := p.w, copyOf(lease)
	return p.remote(ctx, "swap", func() error {
		var old kube.Lease
		if w.lease != nil {
			old = *w.lease
		}
		if lease.Metadata.ResourceVersion != old.Metadata.ResourceVersion {
			return &rest.Refusal{Code: http.StatusConflict}
		}
		if lease.Spec.Holder != old.Spec.Holder && lease.Spec.Holder != "" {
			p.tookLock = time.Now()
			if old.Spec.Holder != "" {
				w.seen["the lock was taken over"] = true
			}
		}
		if w.sabotage == noCondemning {
			lease.Metadata.Annotate("joinery.io/condemned-members", "")
		}
		version, _ := strconv.Atoi(old.Metadata.ResourceVersion)
		lease.Metadata.ResourceVersion = strconv.Itoa(version + 1)
		w.lease = &lease
		return nil
	})
}

func (p *process) Presence(ctx context.Context, target etcd.Member) (membership.Presence, error) {
	return read(ctx, p, "presence", func() (membership.Presence, error) {
		own := p.w.byID(target.ID)
		presence := membership.Presence{Node: p.w.nodes[target.Name], Serving: own != nil && own.up()}
		for _, m := range p.w.machines {
			if m.name == target.Name && m != p.m {
				presence.Heartbeat += fmt.Sprint(m.heartbeat)
			}
		}
		return presence, nil
	})
}

func (p *process) Members(ctx context.Context) ([]etcd.Member, error) {
	return read(ctx, p, "list", func() (members []etcd.Member, _ error) {
		for _, m := range p.w.members {
			members = append(members, m.Member)
		}
		return members, nil
	})
}

func (p *process) Probe(ctx context.Context, target etcd.Member) (health etcd.Health) {
	_ = p.local(ctx, "probe "+target.ID, func() error {
		m := p.w.byID(target.ID)
		if m == nil {
			return nil
		}
		own := m.PeerURLs[0] == etcd.PeerURL(p.m.address)
		blind := time.Now().Before(p.m.blindUntil) && !own
		if m.up() && p.m.connected() && !blind || p.w.sabotage == noGate && !own {
			health = etcd.Health{Answers: true, Healthy: !m.Learner && p.w.quorum(), PeerPort: true}
		}
		return nil
	})
	if !health.Answers {
		_ = engine.Sleep(ctx, 3*time.Second)
	}
	return health
}

// addLearner refuses what etcd refuses.
func (w *world) addLearner(m *machine) (etcd.Member, error) {
	switch all, up := w.voters(); {
	case up < all:
		return etcd.Member{}, etcd.ErrTooSoon
	case w.at(m.address) != nil || w.member(func(m *member) bool { return m.Learner }) != nil:
		return etcd.Member{}, event.Fail("Model", "too many learners, or the peer URL exists", "")
	default:
		return w.add(m, true).Member, nil
	}
}

func (p *process) AddLearner(ctx context.Context, _ string) (etcd.Member, error) {
	return read(ctx, p, "add", func() (etcd.Member, error) {
		for _, m := range p.w.members {
			if !m.Learner && m.machine.destroyed && m.machine.destroyedAt.Before(p.tookLock) {
				p.w.violate("etcd was asked to grow past a dead voter: %s", m.machine)
			}
		}
		return p.w.addLearner(p.m)
	})
}

func (p *process) Remove(ctx context.Context, target etcd.Member) error {
	return p.remote(ctx, "remove", func() error {
		p.w.remove(target.ID)
		return nil
	})
}

func (p *process) Disk() (disk membership.Disk, err error) {
	err = p.local(context.Background(), "disk", func() error {
		disk = membership.Disk{MemberID: p.m.memberID, Manifest: p.m.manifest, Files: p.m.data != "", Data: p.m.data != ""}
		return nil
	})
	return disk, err
}

func (p *process) Adopt(memberID string) error {
	return p.local(context.Background(), "adopt", func() error {
		p.m.memberID = memberID
		return nil
	})
}

func (p *process) CountCallers(ctx context.Context, want int) (int, error) {
	return read(ctx, p, "callers", func() (int, error) {
		_, up := p.w.voters()
		return min(up, want), nil
	})
}

// Start is kubeadm's etcd-join, which adds the member again if it does not find it.
func (p *process) Start(ctx context.Context) (err error) {
	w := p.w
	defer func() {
		w.Lock()
		defer w.Unlock()
		if err != nil {
			w.doubt(p.m)
		}
	}()
	own, err := read(ctx, p, "look up", func() (etcd.Member, error) {
		if own := w.at(p.m.address); own != nil {
			return own.Member, nil
		}
		w.seen["a paused kubeadm added its member again"] = true
		return w.addLearner(p.m)
	})
	if err != nil {
		return err
	}
	err = p.local(ctx, "manifest", func() error {
		p.m.manifest, p.m.etcdStarts = true, time.Now().Add(between(w.dice("kubelet"), time.Second, 3*time.Second))
		return nil
	})
	notInSync := errors.New("not in sync")
	for err == nil {
		if err = engine.Sleep(ctx, 2*time.Second); err != nil {
			break
		}
		err = p.remote(ctx, "promote", func() error {
			m := w.byID(own.ID)
			if m == nil || !m.up() {
				return notInSync
			}
			w.logf("etcd: promoted %s", own.ID)
			m.Learner = false
			return nil
		})
		if !errors.Is(err, notInSync) {
			break
		}
		err = nil
	}
	return err
}

func (p *process) SetAside(ctx context.Context) error {
	err := p.local(ctx, "stop etcd", func() error {
		p.m.manifest = false
		return nil
	})
	if err != nil {
		return err
	}
	return p.local(ctx, "set aside", func() error {
		if p.w.byID(p.m.data) != nil {
			p.w.violate("the data of a member was taken from it: %s", p.m)
		}
		p.w.seen["data was moved aside"] = true
		p.m.data = ""
		return nil
	})
}
