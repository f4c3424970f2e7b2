package founding

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
)

func TestSearch(t *testing.T) {
	const never = time.Hour
	for name, test := range map[string]struct {
		endpoint []Answer // repeated, a look at a time
		other    Answer
		// probes says how many health checks there have been after so many seconds. It makes the search a proof.
		probes func(int) int
		// reason is the last wait, if the search never ends.
		reason     event.Reason
		exists     bool
		from, upTo time.Duration
	}{
		"silence":                      {endpoint: []Answer{Silent}, upTo: 3 * time.Second},
		"the cluster":                  {endpoint: []Answer{Ours}, exists: true},
		"a balancer that mostly drops": {endpoint: []Answer{Silent, Silent, Ours}, exists: true, upTo: 3 * time.Second},
		"a known address":              {endpoint: []Answer{Foreign}, other: Ours, exists: true},
		"a stranger at an old address": {endpoint: []Answer{Silent}, other: Foreign, upTo: 3 * time.Second},
		"a stranger now and then":      {endpoint: []Answer{Silent, Foreign}, reason: "ForeignEndpoint", upTo: never},
		"a founder that is ahead":      {endpoint: []Answer{Silent}, other: Rival, reason: "RivalFounder", upTo: never},
		"no such name":                 {endpoint: []Answer{Unresolved}, from: unresolvedLimit, upTo: 3 * time.Minute},

		"a balancer that checks":        {endpoint: []Answer{Silent}, probes: func(s int) int { return s }, from: 4 * time.Second, upTo: 6 * time.Second},
		"a balancer that leads back":    {endpoint: []Answer{Waiting}, probes: func(int) int { return 0 }, from: 3 * time.Second, upTo: 6 * time.Second},
		"a balancer that is down":       {endpoint: []Answer{Silent}, probes: func(int) int { return 0 }, from: BalancerPatience, upTo: never},
		"a balancer that has gone down": {endpoint: []Answer{Silent}, probes: func(s int) int { return min(s, 3) }, from: BalancerPatience, upTo: never},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			seconds := func() int { return int(time.Since(began).Seconds()) }
			s := &Search{Endpoint: "endpoint", Others: []string{"other"}, Patience: BalancerPatience}
			s.Ask = func(_ context.Context, address string) Answer {
				if address == "other" {
					return test.other
				}
				return test.endpoint[seconds()%len(test.endpoint)]
			}
			look := s.Attempt
			if test.probes != nil {
				look, s.Probes = s.Prove, func() int { return test.probes(seconds()) }
			}
			err := look(t.Context())
			for ; err != nil && !errors.Is(err, ErrExists) && seconds() < 1001; err = look(t.Context()) {
				time.Sleep(time.Second)
			}
			took := time.Since(began)
			if errors.Is(err, ErrExists) != test.exists || !test.exists && event.Of(err).Reason != test.reason || took < test.from || took > test.upTo {
				t.Errorf("%s: got %v after %s", name, err, took)
			}
		})
	}
}

func TestOnlyAGrantReopensTheWindow(t *testing.T) {
	past, future := time.Now().Add(-time.Minute), time.Now().Add(time.Minute)
	if CheckWindow("e", future, false) != nil || CheckWindow("e", past, true) != nil || event.Of(CheckWindow("e", past, false)).Reason != "FoundingWindowClosed" {
		t.Error("the window is misjudged")
	}
}

func TestJudge(t *testing.T) {
	theirs := Etcd{ClusterID: "b", MemberIDs: []string{"2", "3"}, Voters: 2}
	for name, test := range map[string]struct {
		memberID       string
		own, published Etcd
		want           Standing
	}{
		"no quorum there":          {"1", Etcd{ClusterID: "a", Voters: 1}, Etcd{}, Keep},
		"its own":                  {"", Etcd{ClusterID: "b"}, theirs, Keep},
		"its own, with etcd down":  {"2", Etcd{}, theirs, Keep},
		"another":                  {"1", Etcd{ClusterID: "a", Voters: 1}, theirs, Yield},
		"another, with etcd down":  {"1", Etcd{}, theirs, Yield},
		"another, with dependants": {"1", Etcd{ClusterID: "a", Voters: 2}, theirs, Split},
	} {
		if got := Judge(test.memberID, test.own, test.published); got != test.want {
			t.Errorf("%s: got %d", name, got)
		}
	}
}
