package progress

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/node/event"
)

// Clusters hold records in this form for as long as their Nodes last.
func TestStoredForm(t *testing.T) {
	const stored = `{"id":"A1","bootID":"b","name":"w1","address":"10.0.0.1","pool":"general","state":"running","step":"verify","message":"waiting",` +
		`"lastError":{"step":"host","message":"cause","advice":"fix"},"sent":"2030-01-01T00:00:00Z"}`
	want := Record{
		ID: "A1", BootID: "b", Name: "w1", Address: "10.0.0.1", Pool: "general", Event: event.Event{State: event.Running, Step: "verify", Message: "waiting"},
		LastError: event.Event{Step: "host", Message: "cause", Advice: "fix"}, Sent: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	// The first release reads these fields, and ignores others.
	type first struct {
		ID, BootID, Name, Address, Pool, State, Step, Message, Advice, Sent string
		LastError                                                           struct{ Step, Message, Advice string }
	}
	var then, now first
	if err := errors.Join(json.Unmarshal([]byte(stored), &then), json.Unmarshal([]byte(want.Encode()), &now)); err != nil || then != now {
		t.Errorf("encoded as %s, %v", want.Encode(), err)
	}
	if got, err := Decode(strings.Replace(stored, "{", `{"newer":1,`, 1)); err != nil || got != want {
		t.Errorf("decoded as %+v, %v", got, err)
	}
	for _, value := range []string{"", "null", "{}", `{"id":1}`, stored[:40]} {
		if _, err := Decode(value); err == nil {
			t.Errorf("%q was taken for a record", value)
		}
	}
}

func TestTextIsHarmless(t *testing.T) {
	for text, want := range map[string]string{
		`plain, ünïcode`:             "plain, ünïcode",
		`two\r\nlines\tin one`:       "two lines in one",
		`\u001b[2J\u009b0m\u202eend`: "\ufffd[2J\ufffd0m\ufffdend",
		strings.Repeat("é", 9000):    strings.Repeat("é", maxText-1) + "…",
	} {
		r, err := Decode(`{"id":"A","state":"running","name":"` + text + `","lastError":{"advice":"` + text + `"}}`)
		if err != nil || r.Name != want || r.LastError.Advice != want {
			t.Errorf("%.40s became %.40q and %.40q, %v", text, r.Name, r.LastError.Advice, err)
		}
	}
	if size := len(Record{Event: event.Event{Message: strings.Repeat("x", 1<<20)}}.Encode()); size > 2*maxText {
		t.Errorf("a long message makes a record of %d bytes", size)
	}
}
