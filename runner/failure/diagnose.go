package failure

import (
	"slices"
	"strings"
)

// diagnose trusts the runner first, then kubeadm, then whoever else complained.
func (h *history) diagnose() Diagnosis {
	if h.word != nil && (h.word.at > h.lastError() || h.word.kind != failed) {
		return h.diagnoseRunner(*h.word)
	}
	if len(h.attempts) > 0 {
		return h.explain(h.tellingAttempt())
	}
	f := h.best(func(f finding) bool {
		if h.succeeded {
			return f.level == fatal && !f.is(noise) || f.level == plain && !f.daemon && f.at == h.at
		}
		return f.level != advisory && (h.registered == "" || !f.is(noise))
	})
	unknown := h.unknown
	if h.succeeded && unknown.at < h.at || unknown.daemon && (h.succeeded || h.registered != "") {
		unknown = finding{}
	}
	switch {
	case f.is(symptom) && !f.daemon:
		return h.explain(attempt{verdict: f})
	case f.weight() > weakWeight, f.line != "" && (unknown.daemon || unknown.at < f.at || echoes.in(lowerASCII(unknown.line))):
		return f.diagnose("")
	case unknown.line != "":
		return unknown.diagnose("")
	case (h.at == 1 || h.exit != "" && !h.succeeded) && len(h.run) > 0:
		// A single line, or the last line of a command that failed, is an error whatever its words.
		return h.run[len(h.run)-1].diagnose("")
	case h.exit != "":
		return finding{line: h.exit}.diagnose("")
	}
	return Diagnosis{Action: Retry}
}

// tellingAttempt returns the last attempt or, if that only tripped over leftovers, the one that left them.
func (h *history) tellingAttempt() attempt {
	last := h.attempts[len(h.attempts)-1]
	if !last.fault().is(leftover) {
		return last
	}
	for _, a := range slices.Backward(h.attempts) {
		// An attempt that got no further than preflight has left nothing behind.
		if a.phase != "" && a.phase != "preflight" && !a.fault().is(leftover) {
			return a
		}
	}
	return last
}

func (h *history) explain(a attempt) Diagnosis {
	f := a.fault()
	if f.is(symptom) {
		if reason := h.reasonFor(a); reason.line != "" {
			f = reason
		}
	}
	d := f.diagnose(a.phase)
	if warning := h.best(func(w finding) bool { return w.level == advisory }); warning.found() && f.is(symptom) && f.area == inKubelet {
		d.Advice += " Preflight warned that " + warning.diagnosis("").Cause + "."
	}
	return d
}

// beforeKubelet lists the phases whose failure the kubelet and its pods cannot have caused.
var beforeKubelet = phrases{"preflight", "certs", "kubeconfig", "control-plane-prepare", "check-etcd"}

// reasonFor looks for what lies behind an attempt's timeout.
func (h *history) reasonFor(a attempt) finding {
	timeout := a.fault()
	if timeout.reason == "NodeNeverRegistered" && timeout.group != "" && h.registered != "" && h.registered != timeout.group {
		names := h.registered + " instead of " + timeout.group
		timeout.match = matchReason("NodeNameMismatch", timeout.text)
		timeout.group = names
		return timeout
	}
	return h.best(func(f finding) bool {
		switch {
		case !f.found() || f.level == advisory:
			return false
		case timeout.area == inImages && f.area == inImages && f.rank == root:
			return f.at > a.since && f.detail("image") == timeout.detail("image")
		case !f.daemon:
			return f.at > a.since && f.at != timeout.at && f.explains(timeout, a.phase)
		case beforeKubelet.begin(a.phase):
			return false
		case f.level == chatter:
			return f.rank == root && f.area == inEtcd && timeout.area != inAPI
		case f.rank == passing:
			// Every kubelet is refused while its own API server starts.
			return f.killedKubelet || f.registering && (timeout.area == inAPI || !strings.Contains(f.line, "refused"))
		case f.rank == symptom:
			return f.killedKubelet || f.area == inSandbox || f.area == inImages
		}
		return f.rank == root
	})
}

// explains reports whether another line from kubeadm, or from a script around it, says more than the timeout does.
func (f finding) explains(timeout finding, phase string) bool {
	switch {
	case f.rank > symptom:
		return false
	case f.rank == symptom:
		return f.area == inKubelet && f.precedes(timeout.match)
	case f.area == timeout.area && f.area != inKubelet && f.at < timeout.at:
		// kubeadm logs the error that it keeps retrying, and then reports only that time ran out.
		return true
	}
	return f.rank == root && f.level != chatter && (f.level == fatal || f.at > timeout.at || phase == "" || phase == "preflight")
}

// best returns the weightiest finding that is eligible and, of equals, the latest.
func (h *history) best(eligible func(finding) bool) finding {
	var best finding
	for _, f := range h.findings {
		if eligible(f) && f.weight() >= best.weight() {
			best = f
		}
	}
	return best
}
