package display

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"
	"time"
)

const redrawEvery = 200 * time.Millisecond

// Board has a row for each host. It is safe for concurrent use.
type Board struct {
	stdout, stderr io.Writer
	// json is set for events, and live for a terminal. With neither, lines are plain.
	json *json.Encoder
	live *terminal
	// asking is held while the user is being asked.
	asking sync.Mutex

	mu    sync.Mutex
	began time.Time
	rows  []*row
	// backlog is text for stderr that has yet to be written.
	backlog        bytes.Buffer
	paused, closed bool
}

type row struct {
	Event
	// Seconds runs from the start of the command, and stops when the host has ended.
	Seconds float64 `json:"seconds"`

	// printed is the last event that became a plain line.
	printed   Event
	printedAt time.Time
}

// New starts a board. Progress goes to stderr and the summary to stdout; as JSON, both go to stdout.
func New(stdout, stderr io.Writer, asJSON bool) *Board {
	b := &Board{stdout: stdout, stderr: stderr, began: time.Now()}
	switch {
	case asJSON:
		b.json = json.NewEncoder(stdout)
		b.json.SetEscapeHTML(false)
	case openTerminal(stdout) != nil:
		if b.live = openTerminal(stderr); b.live != nil {
			go b.animate()
		}
	}
	return b
}

// Update shows an event. Hosts keep the order of their first events.
func (b *Board) Update(e Event) {
	for _, text := range []*string{&e.Step, &e.Message, &e.Advice, (*string)(&e.Kind), (*string)(&e.Reason)} {
		*text = Printable(*text)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.row(e.Host)
	if r.Event == e {
		return
	}
	now := time.Now()
	r.Event, r.Seconds = e, now.Sub(b.began).Round(100*time.Millisecond).Seconds()
	switch {
	case b.json != nil:
		b.emit(struct {
			header
			*row
		}{newHeader("host"), r})
	case b.live == nil:
		b.backlog.WriteString(r.plainLine(now))
		b.draw()
	}
}

func (b *Board) row(host string) *row {
	for _, r := range b.rows {
		if r.Host == host {
			return r
		}
	}
	b.rows = append(b.rows, &row{})
	return b.rows[len(b.rows)-1]
}

// Write puts whole lines on stderr, above the live ones.
func (b *Board) Write(lines []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.backlog.WriteString(printableLines(string(lines)))
	b.draw()
	return len(lines), nil
}

// suspend lends the terminal to ask, while the hosts go on unseen.
func (b *Board) suspend(ask func()) {
	b.asking.Lock()
	defer b.asking.Unlock()
	b.pause(true)
	defer b.pause(false)
	ask()
}

func (b *Board) pause(paused bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.paused = paused; paused && b.live != nil {
		b.live.replace("", nil)
	}
	b.draw()
}

// Close takes the live lines away.
func (b *Board) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.draw()
}

func (b *Board) animate() {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for closed := false; !closed; {
		<-ticker.C
		b.mu.Lock()
		if closed = b.closed; !closed {
			b.draw()
		}
		b.mu.Unlock()
	}
}

func (b *Board) draw() {
	switch {
	case b.paused:
		return
	case b.live == nil:
		_, _ = b.stderr.Write(b.backlog.Bytes()) // the work goes on without an audience
	case b.closed:
		b.live.replace(b.backlog.String(), nil)
	default:
		width, height := b.live.size()
		b.live.replace(b.backlog.String(), frame(b.rows, time.Since(b.began), width, height))
	}
	b.backlog.Reset()
}

// header starts every JSON line.
type header struct {
	Type string    `json:"type"`
	Time time.Time `json:"time"`
}

func newHeader(kind string) header { return header{kind, time.Now().UTC().Truncate(time.Millisecond)} }

func (b *Board) emit(line any) { _ = b.json.Encode(line) }
