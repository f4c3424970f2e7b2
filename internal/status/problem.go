package status

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
)

// problem says why a machine does not count, or nothing if it does. The text holds
// neither its name nor a time, so that machines with one cause can share a line.
func (s sighting) problem(want string, o Options) string {
	const dead = "its kubelet has stopped reporting; see `journalctl -u kubelet` there, or delete the Node if the machine is gone"
	r := s.record
	switch {
	case s.node != nil && s.ready().Status == corev1.ConditionUnknown && (r == nil || r.State == event.Done || r.silent()):
		return dead
	case r != nil && r.silent() && s.node != nil:
		return r.describe() + "; if `joinery-runner status` there says done, remove the Node's annotation " + progress.Key
	case r != nil && r.State != event.Done:
		return r.describe()
	case s.node == nil:
		return "its runner is done, but it has no Node"
	case r == nil && s.claimed:
		return "its runner is still at work; see `joinery-runner status` there"
	case r != nil && r.Pool == "" && !s.marked():
		return "it joined as a control plane, but its Node has lost the control-plane label"
	}
	if have := s.node.Status.NodeInfo.KubeletVersion; driftOf(have, want) == minorDrift {
		return fmt.Sprintf("its kubelet is %s, but the spec asks for %s", progress.Clean(have), want)
	}
	if ready := s.ready(); o.Ready && ready.Status != corev1.ConditionTrue {
		return "it is not Ready: " + progress.Clean(ready.Message)
	}
	return ""
}

func (r *record) describe() string {
	state, latest := string(r.State), r.Event
	if r.silent() {
		state = "its runner has gone silent; it was " + state
	}
	// Between attempts a runner waits, and the failure is what explains that.
	if r.LastError.Step == r.Step && r.LastError.Message != "" && r.LastError != latest {
		return fmt.Sprintf("%s at %s: %s; last error: %s", state, r.Step, r.Message, withAdvice(r.LastError))
	}
	return fmt.Sprintf("%s at %s: %s", state, r.Step, withAdvice(latest))
}

func withAdvice(e event.Event) string { return strings.TrimSuffix(e.Message+"; "+e.Advice, "; ") }

type drift int

const (
	noDrift drift = iota
	// patchDrift is only a warning, as it is to the runner.
	patchDrift
	minorDrift
)

func driftOf(have, want string) drift {
	h, haveErr := version.ParseGeneric(have)
	w, wantErr := version.ParseGeneric(want)
	switch {
	case haveErr != nil || wantErr != nil || h.Major() != w.Major() || h.Minor() != w.Minor():
		return minorDrift
	case h.Patch() != w.Patch():
		return patchDrift
	default:
		return noDrift
	}
}
