package display

import (
	"fmt"
	"math"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
)

// Summary is how a command ended, beyond what its hosts say.
type Summary struct {
	OK bool `json:"ok"`
	// Message is empty if OK.
	Message string `json:"message"`
	// Reason is set if the command as a whole was refused.
	Reason event.Reason `json:"reason,omitempty"`
	// Kubeconfig is the file's path, or empty.
	Kubeconfig string `json:"kubeconfig"`
}

// Finish closes the board, and prints every host's last word in full.
func (b *Board) Finish(s Summary) {
	b.Close()
	s.Message = Printable(s.Message)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.json != nil {
		b.emit(struct {
			header
			Summary
			Hosts []*row `json:"hosts"`
		}{newHeader("summary"), s, append([]*row{}, b.rows...)})
		return
	}
	width, inColour := math.MaxInt, false
	if t := openTerminal(b.stdout); t != nil {
		width, _ = t.size()
		inColour = t.inColour
	}
	var text strings.Builder
	for _, l := range table(b.rows, width-1) {
		text.WriteString(strings.TrimRight(l.render(inColour), " ") + "\n")
	}
	if len(b.rows) > 0 {
		fmt.Fprintf(&text, "\nHosts: %s\n", tally(b.rows))
	}
	if s.Kubeconfig != "" {
		fmt.Fprintf(&text, "Kubeconfig: %s\n", s.Kubeconfig)
	}
	_, _ = fmt.Fprint(b.stdout, text.String()) // the exit code says how it went
}

// table puts a message beside its host if it fits there, and otherwise below.
func table(rows []*row, width int) (lines []line) {
	hostWidth, roleWidth := widths(rows)
	stateWidth := 0
	for _, r := range rows {
		stateWidth = max(stateWidth, len(r.State))
	}
	for _, r := range rows {
		l := line{{pad(r.Host, hostWidth) + gap, ""}}
		if hostWidth+roleWidth+stateWidth+clockWidth+3*len(gap) <= width {
			l = append(l, span{pad(r.Role, roleWidth) + gap, faint})
		}
		l = append(l, span{fmt.Sprintf("%*s", clockWidth, clock(r.Seconds)) + gap, faint}, span{pad(string(r.State), stateWidth), colourOf(r.State)})
		below := []string{r.detail(), r.Advice}
		if len(l.render(false)+gap+r.detail()) <= width {
			l, below = append(l, span{gap + r.detail(), ""}), below[1:]
		}
		lines = append(lines, l)
		for _, paragraph := range below {
			for _, text := range wrap(paragraph, width-2*len(gap)) {
				lines = append(lines, line{{gap + gap + text, ""}})
			}
		}
	}
	return lines
}

// wrap breaks only at spaces, so that a path or a fingerprint can be copied.
func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
