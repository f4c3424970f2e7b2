package failure

import (
	"slices"
	"strings"
)

// history is what a log has shown since its last sign of success.
type history struct {
	// at counts the records read, leaving out those of bystanders.
	at        int
	succeeded bool
	attempts  []attempt
	// closed is set once the last attempt's report has ended.
	closed bool
	// findings holds only the latest of each kind, so it stays small however long the log.
	findings []finding
	// run holds the last few unmarked lines in a row, which the next line may show to be kubeadm's error.
	run []finding
	// unknown is the most telling error that no rule matched.
	unknown finding
	// exit is the first line, if it says how a command ended and so makes the rest that command's output.
	exit string
	word *runnerWord
	// registered is the name under which the kubelet last registered a Node.
	registered string
}

const maxRun = 3

var (
	kubeadmStarts  = phrases{"[preflight] running pre-flight checks", "[init] using kubernetes version"}
	registeredName = lazy(`uccessfully registered node"? (?:node=")?([\w.-]+)`)
)

func (h *history) add(r record) {
	if isBystander(r.program) {
		return
	}
	h.at++
	if word, ok := parseRunnerLine(r); ok {
		h.addRunnerWord(word)
		return
	}
	if h.at == 1 && r.program == "" && (phrases{": exit status ", ": signal: "}).in(r.lower) {
		h.exit = r.text
	}
	switch r.level {
	case frame:
		if strings.Contains(r.lower, "cmd/kubeadm") {
			h.addFrame()
		}
	case advisory:
		h.addAdvisory(r)
	case check:
		h.addCheck(r, newFinding(r, h.at))
	case verdict:
		h.addVerdict(r, newFinding(r, h.at))
	default:
		if r.level < logged && h.addProgress(r) || r.level == chatter && !isErrorLine(r.lower) {
			break
		}
		f := newFinding(r, h.at)
		h.addFinding(r, f)
		if !f.daemon && (r.level == plain && r.text[0] != '[' || r.level == fatal) {
			h.run = append(h.run[max(0, len(h.run)-maxRun+1):], f)
			return
		}
	}
	if !daemons[r.program] {
		h.run = nil
	}
}

func (h *history) addRunnerWord(word runnerWord) {
	if h.word != nil && scripts[h.word.step] {
		h.word = nil // a script that is still in trouble says so again
	}
	switch word.kind {
	case done:
		*h = history{at: h.at, succeeded: true}
	case news:
	case advising:
		if h.word != nil {
			h.word.advice = word.advice
		}
	default:
		if h.word != nil && word.advice == "" && word.reason == h.word.reason && word.cause == h.word.cause {
			word.advice = h.word.advice // the runner does not repeat it with every attempt
		}
		word.at = h.at
		h.word = &word
	}
}

// addProgress forgets the errors that r shows to be past, and reports whether r was such a line.
func (h *history) addProgress(r record) bool {
	switch {
	case successes.in(r.lower):
		// kubeadm says so even when it ran a single phase, so it does not overrule the runner.
		*h = history{at: h.at, succeeded: true, word: h.word, exit: h.exit}
		return true
	case kubeadmStarts.in(r.lower):
		h.findings = slices.DeleteFunc(h.findings, func(f finding) bool { return !f.daemon && f.level != advisory })
		h.closed, h.succeeded, h.unknown = true, false, finding{}
		return true
	case strings.Contains(r.lower, "successfully registered node"):
		if name := registeredName().FindStringSubmatch(r.text); name != nil {
			h.registered = name[1]
		}
	}
	past := overcomes(r)
	if past != nil {
		h.findings = slices.DeleteFunc(h.findings, past)
	}
	return past != nil
}

func (h *history) addAdvisory(r record) {
	switch {
	case strings.HasPrefix(r.lower, "[warning "):
		if m := matchRules(r.text); m.is(root) && m.area == inKubelet {
			h.remember(finding{match: m, line: r.text, level: advisory, at: h.at})
		}
	case strings.Contains(r.lower, "to see the stack trace"):
		h.addTrailer()
	}
}

func (h *history) addFinding(r record, f finding) {
	switch {
	case r.level == chatter:
		// A warning matters only if it is about something that is being retried.
		if f.found() && f.area != 0 && f.area != inKubelet {
			h.remember(f)
		}
	case f.found(), r.level == fatal && !echoes.in(r.lower):
		h.remember(f)
	case isErrorLine(r.lower) || r.level == logged:
		if h.unknown.line == "" || (!f.daemon || h.unknown.daemon) && !echoes.in(r.lower) {
			h.unknown = f
		}
	}
}

// echoes only repeat that something else has failed.
var echoes = phrases{"exit status", "exit code", "exit-code", "status=", "failed!", "non-zero", "signal: ", "failed to start execute cloud", "cloud-final"}

func (h *history) remember(f finding) {
	h.findings = append(slices.DeleteFunc(h.findings, func(old finding) bool {
		return old.rule == f.rule && old.level == f.level && old.daemon == f.daemon && old.registering == f.registering
	}), f)
}
