package failure

import "strings"

// A finding is a line that reports an error, with the rule that knows it, if any.
type finding struct {
	match
	line  string
	level level
	// at is the record's position in the log.
	at     int
	daemon bool
	// killedKubelet marks the last line of a kubelet that gave up.
	killedKubelet bool
	// registering marks a kubelet's failure to get its certificate or its Node.
	registering bool
}

func newFinding(r record, at int) finding {
	f := finding{match: r.match(), line: r.text, level: r.level, at: at}
	if !f.found() && r.level >= check {
		f.line = r.unwrapped()
	}
	f.killedKubelet = r.level == fatal && (r.program == "kubelet" || kubeletDeaths.in(r.lower))
	f.daemon = f.killedKubelet || r.fromDaemon()
	f.registering = f.daemon && phrases{"unable to register node", "requesting a signed certificate"}.in(r.lower)
	return f
}

// weakWeight is the most that start-up noise and retried errors weigh.
const weakWeight = 3

// weight orders findings when kubeadm's own error does not settle the matter.
func (f finding) weight() int {
	switch {
	case f.line == "":
		return 0
	case f.is(noise):
		return 1
	case f.level == chatter && !f.is(root):
		return 2
	case f.level == chatter:
		return weakWeight
	case f.is(leftover), f.is(symptom) && f.level != fatal && f.area != inSandbox && f.area != inImages:
		return 4
	case f.is(passing) && f.level != fatal:
		return 5
	case f.is(symptom):
		return 6
	case !f.found(), f.is(passing), f.is(broad):
		return 7
	case f.level != fatal:
		return 8
	}
	return 9
}

const unknownAdvice = "No rule knows this error. Read the lines before it, and `journalctl -u kubelet -u containerd` on the machine."

var logHeader = lazy(`^(?:error: )?(?:[IWEF]\d{4} [\d:.]+ +\d+ [\w.-]+:\d+\] )?`)

func (f finding) diagnose(phase string) Diagnosis {
	if !f.found() {
		line := logHeader().ReplaceAllString(f.line, "")
		if _, rest, ok := strings.Cut(line, verdictMark+phase+": "); ok {
			line = rest
		}
		return Diagnosis{Phase: phase, Action: Retry, Cause: line, Advice: unknownAdvice}
	}
	d := f.diagnosis(phase)
	if d.Action == Stop && (f.level == chatter || f.level == logged) {
		// The program that wrote the line went on, so the line is not proof enough to give up.
		d.Action = Repair
	}
	return d
}
