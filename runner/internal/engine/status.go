package engine

import "strings"

// State is where a runner stands.
type State string

// The states.
const (
	StateRunning State = "running"
	// StateStalled is past the deadline and still trying.
	StateStalled State = "stalled"
	StateStopped State = "stopped"
	StateDone    State = "done"
)

// Status is a runner's last word.
type Status struct {
	State   State  `json:"state"`
	Step    string `json:"step"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
}

// IsFailure reports whether the message is the cause of a failed attempt or of a stop.
func (s Status) IsFailure() bool {
	return s.State != StateDone && s.Message != "started" && !strings.HasPrefix(s.Message, new(Waiting).Error())
}
