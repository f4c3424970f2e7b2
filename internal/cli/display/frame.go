package display

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
)

const (
	// minDetail is the least room in which a message is worth showing beside its host.
	minDetail = 30
	// roleFrom is the room for messages above which roles are shown too.
	roleFrom = 75
	// activityWidth fits the longest step, so that columns stay where they are.
	activityWidth = len("mark-control-plane")
	clockWidth    = len("10:00")
	gap           = "  "
)

// span is text in one colour, and line is a row of them.
type (
	span struct{ text, colour string }
	line []span
)

// The colours, as the terminal numbers them.
const (
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func colourOf(s event.State) string {
	switch {
	case Succeeded(s):
		return green
	case s == event.Running:
		return cyan
	case s == event.Stalled || s == Skipped || s == Unfinished:
		return yellow
	}
	return red
}

// frame lays the rows out so that none wraps and none scrolls off, since either would be out of the cursor's reach.
func frame(rows []*row, elapsed time.Duration, width, height int) (lines []line) {
	width, height = width-1, max(height-1, 2)
	hostWidth, roleWidth := widths(rows)
	hostWidth = min(hostWidth, max(width/2, 1))
	room := width - hostWidth - clockWidth - activityWidth - 3*len(gap)
	twoLines := room < minDetail && 2*len(rows) <= height

	shown, hidden := mostUrgent(rows, height)
	for _, r := range shown {
		seconds := elapsed.Seconds()
		if ended(r.State) {
			seconds = r.Seconds
		}
		l := line{{pad(shorten(r.Host, hostWidth), hostWidth) + gap, ""}}
		if room >= roleFrom {
			l = append(l, span{pad(r.Role, roleWidth) + gap, faint})
		}
		l = append(l, span{fmt.Sprintf("%*s", clockWidth, clock(seconds)) + gap, faint})
		switch activity := (span{r.activity(), colourOf(r.State)}); {
		case twoLines:
			lines = append(lines, append(l, activity).fit(width), line{{gap + r.detail(), ""}}.fit(width))
			continue
		case room < minDetail:
			l = append(l, activity)
		default:
			l = append(l, span{pad(activity.text, activityWidth), activity.colour})
		}
		lines = append(lines, append(l, span{gap + r.detail(), ""}).fit(width))
	}
	if len(hidden) > 0 {
		lines = append(lines, line{{fmt.Sprintf("and %d more: %s", len(hidden), tally(hidden)), faint}}.fit(width))
	}
	return lines
}

func widths(rows []*row) (host, role int) {
	for _, r := range rows {
		host, role = max(host, len(r.Host)), max(role, len(r.Role))
	}
	return host, role
}

// mostUrgent leaves out the hosts that are done before any others, and keeps a line to count them.
func mostUrgent(rows []*row, height int) (shown, hidden []*row) {
	if len(rows) <= height {
		return rows, nil
	}
	shown = slices.Clone(rows)
	for _, spare := range []func(event.State) bool{Succeeded, func(s event.State) bool { return s == event.Running }, func(event.State) bool { return true }} {
		for i := len(shown) - 1; i >= 0 && len(shown) >= height; i-- {
			if spare(shown[i].State) {
				hidden = append(hidden, shown[i])
				shown = slices.Delete(shown, i, i+1)
			}
		}
	}
	return shown, hidden
}

// tally gives the number in each state, such as "4 done, 1 unreachable".
func tally(rows []*row) string {
	counts := map[event.State]int{}
	for _, r := range rows {
		counts[r.State]++
	}
	var parts []string
	for _, state := range []event.State{event.Done, Planned, event.Running, event.Stalled, Unfinished, Skipped, Unreachable, Refused, Failed} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	return strings.Join(parts, ", ")
}

func (l line) fit(width int) (fitted line) {
	for _, s := range l {
		if width <= 0 {
			break
		}
		s.text = shorten(s.text, width)
		fitted, width = append(fitted, s), width-len([]rune(s.text))
	}
	return fitted
}

func (l line) render(inColour bool) string {
	var text strings.Builder
	for _, s := range l {
		if inColour && s.colour != "" {
			s.text = "\x1b[" + s.colour + "m" + s.text + "\x1b[m"
		}
		text.WriteString(s.text)
	}
	return text.String()
}

func shorten(text string, width int) string {
	const cut = "..."
	runes := []rune(text)
	switch {
	case len(runes) <= width:
		return text
	case width <= len(cut) || strings.TrimSpace(string(runes[width:])) == "":
		return string(runes[:width])
	}
	return string(runes[:width-len(cut)]) + cut
}

func pad(text string, width int) string { return fmt.Sprintf("%-*s", width, text) }
