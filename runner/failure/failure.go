// Package failure reads the output of kubeadm and its neighbours and says what
// went wrong, what to do about it, and whether trying again can help.
package failure

import "strings"

// Action is what a failure calls for.
type Action string

// The actions.
const (
	// Retry means that the same attempt is likely to work if made again.
	Retry Action = "retry"
	// Wait means that something else has to come up or recover first.
	Wait Action = "wait"
	// Repair means that state on the machine or in the cluster has to be put right first.
	Repair Action = "repair"
	// Stop means that this machine cannot succeed with the configuration that it has.
	// It is advice: no runner stops because of it.
	Stop Action = "stop"
)

// Diagnosis explains one failure.
type Diagnosis struct {
	// Known is false if no rule matched. Action is then Retry.
	Known bool `json:"known"`
	// Phase is the kubeadm phase or runner step that failed, if the log names one.
	Phase  string `json:"phase"`
	Action Action `json:"action"`
	// Cause is one short clause in lower case, fit to follow "failed: ".
	Cause  string `json:"cause"`
	Advice string `json:"advice"`
	// Reason is the cause as a code in CamelCase, for programs. It is empty for an unknown
	// error, and for a wait or a stop of a runner that was too old to give one.
	Reason string `json:"reason"`
}

// Classify finds the fault in a log: a journal, a console, cloud-init's or
// kubeadm's output, the runner's own log, or the text of a single error.
//
// A log that ends in success, or shows no error, gives an unknown diagnosis
// with no cause. An error that no rule knows gives an unknown diagnosis whose
// cause is that error. Secrets are masked in every field.
func Classify(log string) Diagnosis {
	var h history
	for r := range records(log) {
		h.add(r)
	}
	d := h.diagnose()
	d.Phase = tidy(d.Phase, maxDetail)
	d.Cause = strings.ReplaceAll(tidy(d.Cause, maxCause), "; ", ", ")
	d.Advice = tidy(d.Advice, maxAdvice)
	return d
}
