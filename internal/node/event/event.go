// Package event is what a runner says of itself. Programs go by an event's state, kind
// and reason. Its message and advice are for people, and are never parsed.
package event

// State is where a runner stands.
type State string

// The states.
const (
	Running State = "running"
	// Stalled is past the deadline, and still trying.
	Stalled State = "stalled"
	Stopped State = "stopped"
	Done    State = "done"
)

// Final reports whether the runner will say no more.
func (s State) Final() bool { return s == Done || s == Stopped }

// Kind is what has happened in a step.
type Kind string

// The kinds. An event that only tells of progress has none, nor has any of the first release's.
const (
	Started Kind = "started"
	Waiting Kind = "waiting"
	Failed  Kind = "failed"
)

// Reason is the cause of a wait or a failure as a code in CamelCase, like those of Kubernetes.
// Scripts depend on these, so none may change its meaning.
type Reason string

// Event is a runner's latest word. Fields may be added, but none may change its meaning.
type Event struct {
	State   State  `json:"state"`
	Step    string `json:"step"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
	Kind    Kind   `json:"kind,omitempty"`
	Reason  Reason `json:"reason,omitempty"`
}

// Text is the message, followed by any advice.
func (e Event) Text() string {
	if e.Advice == "" {
		return e.Message
	}
	return e.Message + "; " + e.Advice
}
