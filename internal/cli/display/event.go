// Package display shows work on many hosts: as a live line for each in a
// terminal, as plain lines in a pipe, or as JSON.
package display

import (
	"strings"
	"unicode"

	"github.com/joinery/joinery/internal/node/event"
)

// The states that a host can end in, beside [event.Done]. The values appear in JSON.
const (
	// Planned is a dry run's word for a host that would be worked on.
	Planned     event.State = "planned"
	Unreachable event.State = "unreachable"
	// Refused is a host that was left alone for a reason of its own, and Skipped for another's.
	Refused event.State = "refused"
	Skipped event.State = "skipped"
	// Failed also stands for [event.Stopped].
	Failed event.State = "failed"
	// Unfinished is a host that was no longer followed, and may be at work still.
	Unfinished event.State = "unfinished"
)

func ended(s event.State) bool { return s != event.Running && s != event.Stalled }

// Succeeded reports whether a host has ended as it was meant to.
func Succeeded(s event.State) bool { return s == event.Done || s == Planned }

// Event is the news of one host.
type Event struct {
	Host string `json:"host"`
	Role string `json:"role"`
	event.Event
}

// activity is the step of a host at work, or else its state.
func (e Event) activity() string {
	if e.State == event.Running && e.Step != "" {
		return e.Step
	}
	return string(e.State)
}

// detail is what activity leaves out, but for the advice.
func (e Event) detail() string {
	if e.State == event.Running || e.Step == "" {
		return e.Message
	}
	return e.Step + ": " + e.Message
}

// Printable makes one line of what a host says, and keeps it from steering the terminal.
func Printable(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(printableLines(text), "\n", " "))
}

func printableLines(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) || r == '\n' {
			return r
		}
		return ' '
	}, text)
}
