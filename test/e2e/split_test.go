//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery/joinery/test/internal/lab"
)

// TestTwoClusters founds together over SSH, makes a second cluster on purpose, and recovers as the troubleshooting page says.
func TestTwoClusters(t *testing.T) {
	const fourDone = "cp1=done cp2=done cp3=done w1=done"
	l := newLaptop(t, foundedAlone(3, 1))
	l.set = l.generate(l.spec, l.dir)
	l.spec.Extra = "founding: {mode: together}"
	l.behindBastion()
	l.writeSpec()
	l.start()
	if events := l.expect(0, fourDone, "apply", applyLimit).events; strings.Contains(events, "warning: the endpoint") {
		t.Errorf("apply could not ask the endpoint: %s", events)
	}
	l.finish()
	l.assertSaid("cp1, cp2, cp3 "+agreed, l.machine("cp3"))
	old := l.awaitWitness()

	t.Log("the balancer reaches a lone founder, which cannot reach anything itself")
	stray, err := l.Create(lab.MachineSpec{Name: "cp4", Address: lab.ControlPlaneAddress(4), Userdata: l.set.FirstControlPlane})
	l.must(err)
	blind, err := stray.Firewall.Add(lab.Output, fmt.Sprintf("ip daddr != { %s, 127.0.0.1 } tcp dport 6443", stray.Address), "reject with tcp reset")
	l.must(err)
	l.boot(stray)
	l.awaitRunners(stray)
	l.must(blind.Remove())

	both := "2 clusters answer with the same secrets: " + old + ` \(founded .*; control planes: cp1, cp2, cp3\) at .*, and .*control planes: cp4\) at the endpoint; .*Two clusters`
	for _, command := range []string{"status", "status", "status", "status", "wait"} {
		l.assertAnswer(l.ask(command), 1, both)
	}
	l.assertMentions("apply", l.expect(1, fourDone, "apply").events, old, "control planes: cp4", `"TwoClusters"`)

	t.Log("the recovery")
	l.must(stray.Destroy())
	for _, m := range l.nodes {
		l.run(m.Machine, "systemctl", "restart", "kubelet")
	}
	l.assertAnswer(l.ask("wait", "--timeout=2m"), 0, "matches the spec")
	l.boot(l.add(lab.MachineSpec{Name: "cp4", Address: stray.Address, Userdata: l.set.ControlPlane}, nil))
	l.finish()
}
