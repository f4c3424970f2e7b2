package foundingsim

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/founding"
)

const endpoint = "endpoint"

var errNotYet = errors.New("not yet")

// process is one run of the runner. Each call of step is an attempt at whichever step the disk calls for.
type process struct {
	w      *world
	m      *machine
	cancel context.CancelFunc

	first, proof *founding.Search
	agreement    *founding.Agreement
	// looked is set once the first search has found nothing, and reporting while it answers on the peer port.
	looked, reporting bool
	turn              atomic.Int64
}

func (w *world) startRunner(m *machine) {
	if !m.on || m.done || m.process != nil || w.over {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{w: w, m: m, cancel: cancel}
	m.process = p
	search := func() *founding.Search {
		return &founding.Search{
			Endpoint: endpoint, Others: slices.DeleteFunc(slices.Clone(w.listed), func(a string) bool { return a == m.Address }),
			Ask: p.askAPI, Probes: func() int { return locked(w, func() int { return m.probes }) }, Patience: founding.BalancerPatience,
		}
	}
	p.first, p.proof = search(), search()
	p.agreement = &founding.Agreement{
		Addresses: w.listed, Self: m.Member, Ask: p.askPeer,
		Vote: func() journal.Vote { return locked(w, func() journal.Vote { return m.vote }) },
		Save: func(vote journal.Vote) error { return p.write(ctx, "votes", func() { m.vote = vote }) },
		Clear: func(ctx context.Context, everyone bool) error {
			if everyone {
				return cmp.Or(p.window(), p.proof.Attempt(ctx))
			}
			return cmp.Or(p.window(), p.proof.Prove(ctx))
		},
	}
	w.running.Go(func() {
		for ctx.Err() == nil {
			p.sitOutPause()
			pause := between(w.dice(m.ID+"poll"), 500*time.Millisecond, 1500*time.Millisecond)
			if err := p.step(ctx); event.IsStop(err) {
				locked(w, func() bool { w.violate("a runner stopped: %s: %v", m, err); return true })
			}
			_ = engine.Sleep(ctx, pause)
		}
	})
}

func locked[T any](w *world, get func() T) T {
	w.Lock()
	defer w.Unlock()
	return get()
}

func (p *process) window() error {
	return founding.CheckWindow(endpoint, time.Time{}, !locked(p.w, func() bool { return p.w.windowClosed }))
}

func (p *process) step(ctx context.Context) error {
	w, m := p.w, locked(p.w, func() machine { return *p.m })
	switch {
	case !m.mayFound || m.decision == journal.Join:
		return p.join(ctx)
	case (p.looked || m.decision != "") && w.sabotage != released && p.judge() == founding.Yield:
		return p.write(ctx, "yields", func() {
			w.seen["a founder yielded"] = w.seen["a founder yielded"] || m.built != nil
			p.m.disk, p.m.open, p.reporting = disk{decision: journal.Join}, false, false
		})
	case m.decision == "" && !p.looked && m.vote.Promised.Round == 0:
		return p.decide(ctx)
	case m.decision == "":
		return p.agree(ctx)
	case m.built == nil:
		return p.build(ctx, m)
	case !m.open:
		if err := p.proof.Prove(ctx); err != nil && locked(w, func() bool { return len(m.built.members) == 1 }) {
			return err
		}
		return p.write(ctx, "opens", func() { p.m.open = true })
	case !locked(w, func() bool { return w.serves(p.m) }):
		return errNotYet
	case !m.sawOwn:
		return p.write(ctx, "publishes", func() { p.m.sawOwn, m.built.published = true, true })
	default:
		return p.write(ctx, "is done", p.finish)
	}
}

func (p *process) finish() {
	p.m.done, p.m.built.finished = true, true
	p.w.kill(p.m)
}

func (p *process) decide(ctx context.Context) error {
	err := p.first.Attempt(ctx)
	if errors.Is(err, founding.ErrExists) {
		return p.write(ctx, "joins", func() { p.m.decision = journal.Join })
	}
	if err := cmp.Or(p.window(), err); err != nil {
		return err
	}
	if p.looked = true; p.w.together {
		return nil
	}
	return p.write(ctx, "decides to found", func() { p.m.decision = journal.Found })
}

func (p *process) agree(ctx context.Context) error {
	locked(p.w, func() bool { p.looked, p.reporting = true, true; return true })
	record, err := p.agreement.Attempt(ctx)
	if err != nil || !record.Has(p.m.Member) {
		return err
	}
	return p.write(ctx, "is a member of the record", func() {
		p.m.decision = journal.Found
		p.w.seen["a majority founded without the rest"] = p.w.seen["a majority founded without the rest"] || len(record.Members) < len(p.w.listed)
		p.w.seen["a ballot was taken over"] = p.w.seen["a ballot was taken over"] || p.m.vote.Promised.Round > 1
	})
}

func (p *process) build(ctx context.Context, m machine) error {
	record := m.vote.Record
	if m.alone() {
		record = journal.Record{Token: rand.Text(), Members: []journal.Member{m.Member}}
	}
	_ = engine.Sleep(ctx, between(p.w.dice(m.ID+"kubeadm"), time.Second, 5*time.Second))
	return p.write(ctx, "starts etcd", func() {
		if p.w.clusters[record.Token] == nil {
			p.w.clusters[record.Token] = &cluster{record: record, members: slices.Clone(record.Members)}
		}
		p.m.built, p.m.open, p.reporting = p.w.clusters[record.Token], !m.alone() || p.w.sabotage == released, false
	})
}

// join takes the place of any earlier member at its address.
func (p *process) join(ctx context.Context) error {
	c := locked(p.w, p.published)
	if c == nil {
		return errNotYet
	}
	return p.write(ctx, "has joined", func() {
		if p.published() == c {
			c.members = append(slices.DeleteFunc(c.members, func(m journal.Member) bool { return m.Address == p.m.Address }), p.m.Member)
			p.m.built, p.m.open = c, true
			p.finish()
		}
	})
}

// published returns a published cluster that the machine reaches, at the endpoint or at a listed address.
func (p *process) published() *cluster {
	found := []*machine{p.w.backend(p.m, int(p.turn.Add(1)))}
	for _, address := range p.w.listed {
		found = append(found, p.w.at(address))
	}
	for _, m := range found {
		if m != p.m && p.m.reaches(m) && p.w.serves(m) && m.built.published {
			return m.built
		}
	}
	return nil
}

func (p *process) judge() founding.Standing {
	p.w.Lock()
	defer p.w.Unlock()
	c := p.published()
	if c == nil {
		return founding.Keep
	}
	var memberID string
	if record := p.m.vote.Record; record.Has(p.m.Member) {
		memberID = founding.MemberID(record, p.m.Member)
	}
	var own founding.Etcd
	if p.w.hasQuorum(p.m) {
		own = p.m.built.etcd()
	}
	return founding.Judge(memberID, own, c.etcd())
}
