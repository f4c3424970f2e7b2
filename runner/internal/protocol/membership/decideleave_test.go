package membership

import (
	"strings"
	"testing"
	"time"
)

func TestDecideLeave(t *testing.T) {
	a, b, c, d := voter("1", "a", "192.0.2.1"), voter("2", "b", "192.0.2.2"), voter("3", "c", "192.0.2.3"), voter("4", "d", "192.0.2.4")
	me := voter("9", "me", myHost)
	of := func(members ...member) []member { return members }

	for _, test := range []struct {
		name  string
		facts facts
		want  action
		// about is the member acted on, or part of the reason for refraining.
		about string
	}{
		{"no member", facts{members: of(a, b)}, absent, ""},
		{"a predecessor's member", facts{members: of(a, b, voter("8", "old", myHost).dead(time.Hour))}, absent, ""},
		{"one of three", facts{members: of(a, b, me)}, remove, "9"},
		{"one of two", facts{members: of(a, me)}, remove, "9"},
		{"my dead voter", facts{members: of(a, b, me.dead(0))}, remove, "9"},
		{"my member at an address that I have lost", facts{members: of(a, b, voter("9", "me", "192.0.2.8")), disk: Disk{MemberID: "9"}}, remove, "9"},
		{"my unstarted learner", facts{members: of(a, me.learner().unstarted())}, remove, "9"},
		{"my learner, beside a voter that is leaving", facts{members: of(a, b, me.learner()), condemned: []string{"1"}}, remove, "9"},
		{"the only voter", facts{members: of(me)}, refrain, "--destroy-cluster"},
		{"the only voter, with a learner", facts{members: of(me, a.learner())}, refrain, "--destroy-cluster"},

		{"one of three down", facts{members: of(a, b.dead(time.Hour).withNode(), me)}, refrain, "`kubectl delete node b`"},
		{"one of three sick", facts{members: of(a, b.sick(), me)}, refrain, "b at 192.0.2.2 is not healthy"},
		{"a learner does not count", facts{members: of(a, b.sick(), c.learner(), me)}, refrain, "is not healthy"},
		{"one of five down", facts{members: of(a, b, c, d.dead(0).withNode(), me)}, remove, "9"},
		{"two of five down", facts{members: of(a, b, c.sick(), d.dead(0).withNode(), me)}, refrain, "would lose quorum"},
		{"a voter without a Node, briefly silent", facts{members: of(a, b.dead(time.Second), me)}, refrain, "to stay silent"},
		{"a voter without a Node, dead", facts{members: of(a, b.dead(voterGrace), me)}, remove, "2"},
		{"a voter without a Node, whose peer port is open", facts{members: of(a, b.dead(time.Hour).peerPort(true), me)}, refrain, "does not answer"},

		{"the other is leaving", facts{members: of(a, me), condemned: []string{"1"}}, refrain, "a at 192.0.2.1 is on its way out"},
		{"one of two others is leaving", facts{members: of(a, b, me), condemned: []string{"1"}}, remove, "9"},
		{"the majority rests on one that is leaving", facts{members: of(a, b, c.sick(), me), condemned: []string{"1"}}, refrain, "would lose quorum"},
		{"my own removal was begun", facts{members: of(a, me), condemned: []string{"9"}}, remove, "9"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.facts.name, test.facts.peerURL = "me", me.PeerURLs[0]
			got := decideLeave(test.facts)
			about := got.member.ID
			if got.err != nil {
				about = got.err.Error()
			}
			if got.action != test.want || !strings.Contains(about, test.about) {
				t.Errorf("got action %d about %q", got.action, about)
			}
		})
	}
}
