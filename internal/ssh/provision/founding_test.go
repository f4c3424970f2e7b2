package provision

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/plan"
)

var demo = identity{name: "demo", ca: "ours"}

// observe reads hosts such as "c1:blank w1:done". A name that starts with c is a control plane in the spec.
// One that starts with ct founds together.
func observe(text string) (all observations) {
	for entry := range strings.FieldsSeq(text) {
		name, traits, _ := strings.Cut(entry, ":")
		h := &Host{Label: name, plan: &plan.Plan{Role: plan.ControlPlane}, founderPlan: &plan.Plan{Role: plan.FirstControlPlane}}
		h.machine.Address = name
		if name[0] != 'c' {
			h.pool, h.plan.Role, h.founderPlan = "general", plan.Worker, nil
		}
		if strings.HasPrefix(name, "ct") {
			h.founderPlan = &plan.Plan{Role: plan.ControlPlane, Together: &plan.Together{}}
		}
		s := observation{host: h, late: traits == "late"}
		if !s.late && traits != "lost" {
			s.facts = &facts{system: "Linux", architecture: "amd64", systemd: true, bootID: name}
			for trait := range strings.SplitSeq(traits, "+") {
				give(s.facts, h, trait)
			}
			s.refused = checkForApply(demo, h, s.facts) != nil
		}
		all = append(all, s)
	}
	return all
}

func give(f *facts, h *Host, trait string) {
	planned := func(role plan.Role, pool string) {
		f.plan = planFacts{Cluster: "demo", Role: role, Pool: pool, ca: "ours"}
	}
	switch trait {
	case "blank":
	case "active":
		f.active = true
	case "marked":
		f.marked = true
	case "waiting":
		planned(h.plan.Role, h.pool)
	case "first":
		planned(plan.FirstControlPlane, "")
	case "decided":
		f.journal.Decision = "found"
	case "founding":
		planned(plan.FirstControlPlane, "")
		f.journal = journal.State{Decision: "found", Passed: []string{"preflight"}}
	case "voting":
		planned(plan.ControlPlane, "")
		f.plan.Together, f.marked = &struct{}{}, true
	case "member", "stranger":
		give(f, h, "voting")
		f.journal = journal.State{Decision: "found", Passed: []string{"preflight"}, EtcdToken: trait, Vote: journal.Vote{Chosen: true}}
	case "joining":
		planned(cmp.Or(f.plan.Role, h.plan.Role), h.pool)
		f.journal.ClusterUID = "one"
	case "elsewhere":
		f.journal.ClusterUID = "another"
	case "done":
		give(f, h, "joining")
		f.outcome, f.kubeadmCA, f.kubeadmFiles = "done", "ours", []string{"/etc/kubernetes/kubelet.conf"}
	case "foreign":
		f.plan = planFacts{Cluster: "other", Role: h.plan.Role, ca: "theirs"}
	case "namesake":
		f.plan = planFacts{Cluster: "demo", Role: h.plan.Role, ca: "theirs"}
	case "kubeadm":
		f.kubeadmFiles = []string{"/etc/kubernetes/kubelet.conf"}
	case "damaged":
		f.journalDamaged = true
	case "cloned":
		f.cloned = true
	default:
		panic(trait)
	}
}

func TestDecideFounding(t *testing.T) {
	for hosts, want := range map[string]string{
		"c1:blank c2:blank w1:blank":               "mark c1",
		"c1:blank w1:late w2:lost":                 "mark c1",
		"c1:blank w1:foreign":                      "mark c1",
		"c1:waiting c2:waiting+active":             "mark c1",
		"c1:blank c2:marked":                       "mark c2",
		"c1:blank c2:first":                        "mark c2",
		"c1:blank c2:first+marked":                 "mark c2",
		"c1:blank c2:first+decided":                "mark c2",
		"c1:blank c2:founding":                     "founder c2",
		"c1:blank c2:founding+joining":             "founder c2",
		"c1:blank w1:done+cloned":                  "mark c1",
		"c1:blank c2:founding+done+cloned":         "while c2 cannot be used",
		"c1:founding+done c2:founding+done+cloned": "join",
		"c1:lost c2:founding":                      "founder c2",
		"c1:lost c2:first+marked+active":           "founder c2",

		"w1:blank":                       "join",
		"c1:blank c2:done":               "join",
		"c1:late c2:done":                "join",
		"c1:blank c2:joining":            "join",
		"c1:first+marked+active c2:done": "join",
		"c1:founding+done c2:done":       "join",

		"ct1:blank ct2:blank w1:blank":    "mark ct1 and ct2",
		"ct1:voting+active ct2:voting":    "mark ct1 and ct2",
		"ct1:voting ct2:lost":             "without a look at ct2",
		"ct1:blank ct2:blank w1:done":     "seen by w1",
		"ct1:member ct2:member ct3:blank": "join",
		"ct1:member ct2:stranger":         "ct1 and ct2 hold different clusters",

		"c1:blank c2:late":                "wait",
		"c1:blank c2:lost":                "without a look at c2",
		"c1:marked c2:lost":               "without a look at c2",
		"c1:first+marked c2:lost":         "without a look at c2",
		"c1:first+active c2:lost":         "without a look at c2",
		"c1:blank w1:done":                "seen by w1",
		"c1:marked c2:first":              "c1 and c2 have each been chosen",
		"c1:blank w1:first+marked+active": "while w1 cannot be used",
		"c1:blank w1:marked":              "while w1 cannot be used",
		"c1:blank c2:foreign":             "while c2 cannot be used",
		"c1:blank c2:kubeadm":             "while c2 cannot be used",
		"c1:blank c2:waiting+damaged":     "while c2 cannot be used",
		"c1:blank w1:namesake":            "exists on w1, with other secrets",
		"c1:founding c2:founding":         "c1 and c2 hold different clusters",
		"c1:done w1:done+elsewhere":       "c1 and w1 hold different clusters",
	} {
		v, got := decideFounding(demo, observe(hosts)), "join"
		switch {
		case v.wait:
			got = "wait"
		case v.refusal != nil:
			got = v.refusal.Message
		case v.mark:
			got = "mark " + list(v.founders)
		case v.founders != nil:
			got = "founder " + list(v.founders)
		}
		if got != want && (v.refusal == nil || !strings.Contains(got, want)) {
			t.Errorf("%s: got %q, want %q", hosts, got, want)
		}
	}
}

func TestOnlyHostsThatMayBeInTheRecordKeepThePlanThatFounds(t *testing.T) {
	all := observe("ct1:member ct2:voting ct3:blank")
	for i, s := range all {
		if got := planFor(demo, s.host, s.facts, decideFounding(demo, all)).MayFound(); got != (i < 2) {
			t.Errorf("%s may found: %t", s.host.Label, got)
		}
	}
}

func TestNeverASecondFounder(t *testing.T) {
	states := []string{
		"blank", "blank", "blank", "waiting", "late", "lost", "marked", "first", "first+marked", "first+marked+active",
		"first+decided", "first+joining", "founding", "founding+done", "joining", "done", "foreign", "namesake",
	}
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for i := range rapid.IntRange(1, 5).Draw(t, "hosts") {
			text += rapid.SampledFrom([]string{" c", " c", " w"}).Draw(t, "role") + strconv.Itoa(i) + ":" + rapid.SampledFrom(states).Draw(t, "state")
		}
		all := observe(text)
		v := decideFounding(demo, all)
		if v.wait || v.refusal != nil {
			return
		}
		var candidates []string
		for _, s := range all {
			if v.mark && (s.facts == nil && s.host.isControlPlane() || s.facts != nil && s.facts.holds(demo)) {
				t.Fatalf("%s: marked in spite of %s", text, s.host.Label)
			}
			if s.facts == nil || s.refused || s.facts.outcome != "" {
				continue
			}
			first := planFor(demo, s.host, s.facts, v).Role == plan.FirstControlPlane
			if s.facts.founded() && !first {
				t.Fatalf("%s: %s loses its plan halfway through founding", text, s.host.Label)
			}
			if first && s.facts.journal.ClusterUID == "" {
				candidates = append(candidates, s.host.Label)
			}
		}
		if len(candidates) > 1 {
			t.Fatalf("%s: %v may each found", text, candidates)
		}
	})
}

func TestPlanReset(t *testing.T) {
	for _, c := range []struct{ hosts, chosen, endpoint, want string }{
		{hosts: "c1:done c2:done c3:done w1:done w2:blank", want: "w1, c3, c2 and c1 destroys"},
		{hosts: "c1:joining c2:founding c3:waiting", want: "c3, c1 and c2 destroys"},
		{hosts: "c1:done c2:done c3:done", endpoint: "c2:6443", want: "c3, c1 and c2 destroys"},
		{hosts: "c1:marked c2:waiting", want: "c2 and c1"},
		{hosts: "c1:done c2:done+cloned", chosen: "c1", want: "without c1 the cluster would have no control plane"},
		{hosts: "c1:done+cloned c2:done", want: "c1 and c2 destroys"},
		{hosts: "w1:done w2:done", want: "w1 and w2"},
		{hosts: "c1:done c2:done w1:done", chosen: "c1 w1", want: "w1 and c1"},
		{hosts: "c1:done c2:lost", chosen: "c1", want: "c1"},
		{hosts: "c1:done c2:blank", chosen: "c1", want: "without c1 the cluster would have no control plane"},
		{hosts: "c1:done c2:done", chosen: "c1 c2 force", want: "without c2 and c1 the cluster would have no control plane"},
		{hosts: "c1:done c2:done", chosen: "c1", endpoint: "c1:6443", want: "c1 has the cluster's endpoint, so no other node could reach the API without it"},
		{hosts: "c1:done w1:lost w2:foreign", want: "w1 and w2 cannot be reset"},
		{hosts: "c1:done w1:lost w2:foreign", chosen: "force", want: "c1 destroys"},
	} {
		all := observe(c.hosts)
		for i, s := range all {
			all[i].refused = s.facts != nil && checkOwner(demo, s.facts) != nil
		}
		request := resetRequest{force: strings.Contains(c.chosen, "force"), endpoint: cmp.Or(c.endpoint, "balancer:6443")}
		request.chosen = all.where(func(s observation) bool { return strings.Contains(c.chosen, s.host.Label) }).hosts()
		d, refused := planReset(demo, request, all)
		got := d.Hosts()
		if refused != nil {
			got = refused.Message
		} else if d.Destroys {
			got += " destroys"
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
