package foundingsim

import (
	"context"
	"time"

	"github.com/joinery/joinery/runner/internal/protocol/founding"
)

func (p *process) sitOutPause() {
	for pause := time.Duration(1); pause > 0; time.Sleep(pause) {
		pause = locked(p.w, func() time.Duration { return time.Until(p.m.pausedUntil) })
	}
}

// write changes the machine's disk. A fault may strike on either side of that.
func (p *process) write(ctx context.Context, what string, apply func()) error {
	w := p.w
	for _, side := range []string{"before", "after"} {
		time.Sleep(between(w.dice(p.m.ID+side), time.Millisecond, 30*time.Millisecond))
		w.Lock()
		if dice := w.dice(p.m.ID + what); ctx.Err() == nil && w.chance(dice, w.faultRate) {
			w.strike(dice, p.m)
		}
		w.Unlock()
		p.sitOutPause()
		w.Lock()
		if ctx.Err() == nil && side == "before" {
			apply()
			w.logf("%s %s %v", p.m, what, p.m.vote)
			w.checkInvariant()
		}
		w.Unlock()
	}
	return ctx.Err()
}

// exchange reads something of another machine. The answer may be lost, or be out of date when it comes.
func exchange[T any](p *process, with string, read func() T) (answer T) {
	dice := p.w.dice(p.m.ID + with)
	p.w.Lock()
	lost, late := p.w.chance(dice, p.w.lossRate), p.w.chance(dice, p.w.lossRate)
	if !lost {
		answer = read()
	}
	p.w.Unlock()
	if lost || late {
		time.Sleep(between(dice, 100*time.Millisecond, 2*time.Second))
		p.sitOutPause()
	}
	return answer
}

func (p *process) askAPI(_ context.Context, address string) founding.Answer {
	what := address
	turn := 0
	if address == endpoint {
		turn = int(p.turn.Add(1))
		what += string(rune('a' + turn%3)) // each connection of a look has its own luck
	}
	return exchange(p, what, func() founding.Answer {
		m := p.w.at(address)
		if address == endpoint {
			m = p.w.backend(p.m, turn)
		}
		if p.m.reaches(m) && p.w.serves(m) {
			return founding.Ours
		}
		return founding.Silent
	})
}

func (p *process) askPeer(_ context.Context, address string) founding.Peer {
	return exchange(p, "peer "+address, func() founding.Peer {
		switch m := p.w.at(address); {
		case !p.m.reaches(m):
		case m.built != nil && p.w.sabotage != blindToData:
			return founding.Peer{Built: true, MemberIDs: m.built.etcd().MemberIDs}
		case m.process != nil && m.process.reporting:
			return founding.Peer{Report: &founding.Report{Self: m.Member, Addresses: p.w.listed, Vote: m.vote}}
		}
		return founding.Peer{}
	})
}
