// Package display shows work on many hosts: as a live line for each in a
// terminal, as plain lines in a pipe, or as JSON.
package display

import (
	"strings"
	"unicode"
)

// State is where a host stands. The values appear in JSON.
type State string

// The states of a host that is still being worked on.
const (
	Running State = "running"
	// Stalled is past the runner's deadline, and still trying.
	Stalled State = "stalled"
)

// The states that a host ends in.
const (
	Done State = "done"
	// Planned is a dry run's word for a host that would be worked on.
	Planned     State = "planned"
	Unreachable State = "unreachable"
	// Refused is a host that was left alone for a reason of its own, and Skipped for another's.
	Refused State = "refused"
	Skipped State = "skipped"
	Failed  State = "failed"
	// Unfinished is a host that was no longer followed, and may be at work still.
	Unfinished State = "unfinished"
)

func (s State) final() bool { return s != Running && s != Stalled }

// Good reports whether a host has ended as it was meant to.
func (s State) Good() bool { return s == Done || s == Planned }

// Event is the news of one host.
type Event struct {
	Host    string `json:"host"`
	Role    string `json:"role"`
	State   State  `json:"state"`
	Step    string `json:"step"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
}

// activity is the step of a host at work, or else its state.
func (e Event) activity() string {
	if e.State == Running && e.Step != "" {
		return e.Step
	}
	return string(e.State)
}

// detail is what activity leaves out, but for the advice.
func (e Event) detail() string {
	if e.State == Running || e.Step == "" {
		return e.Message
	}
	return e.Step + ": " + e.Message
}

// printable keeps what a host says from moving the cursor.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text))
}
