package figures

import (
	"fmt"
	"html"
	"strings"
)

// Activity is a kind of work.
type Activity int

// The activities.
const (
	Boot Activity = iota
	Host
	Waiting
	Kubeadm
	Etcd
	APIServer
)

var legend = []struct{ name, colour string }{
	Boot: {"boot", "#8c959f"}, Host: {"host and images", "#bf8700"}, Waiting: {"waiting", "#e1e4e8"},
	Kubeadm: {"kubeadm and kubelet", "#0969da"}, Etcd: {"etcd member", "#cf222e"}, APIServer: {"API server starts", "#1a7f37"},
}

// Span is a stretch of one machine's time, in seconds from power-on.
type Span struct {
	Name     string
	Activity Activity
	From, To float64
}

// Row is one machine.
type Row struct {
	Machine string
	Spans   []Span
}

// Timeline is one bring-up.
type Timeline struct {
	Title   string
	Seconds float64
	// Busy is how many of those seconds the host's cores worked, on average.
	Busy float64
	// Voting is how long after the last etcd member started all were serving.
	Voting float64
	Rows   []Row
}

// String gives each machine's spans, with the second at which they end.
func (t Timeline) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, %.1f s:", t.Title, t.Seconds)
	for _, row := range t.Rows {
		fmt.Fprintf(&text, "\n  %-4s", row.Machine)
		for _, span := range row.Spans {
			fmt.Fprintf(&text, " %s>%.1f", span.Name, span.To)
		}
	}
	return text.String()
}

// SVG draws timelines above each other, on one scale.
func SVG(timelines []Timeline) string {
	const left, plot, line = 50.0, 700.0, 18
	var longest float64
	for _, t := range timelines {
		longest = max(longest, t.Seconds)
	}
	x := func(seconds float64) float64 { return left + seconds/longest*plot }

	var body strings.Builder
	label := func(x float64, y int, text string) {
		fmt.Fprintf(&body, "<text x=\"%.0f\" y=\"%d\">%s</text>\n", x, y, html.EscapeString(text))
	}
	bar := func(x float64, y int, width float64, colour string) {
		fmt.Fprintf(&body, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"13\" fill=\"%s\"/>\n", x, y-11, width, colour)
	}
	y, at := line, left
	for _, entry := range legend {
		bar(at, y, 13, entry.colour)
		label(at+18, y, entry.name)
		at += 40 + 6.5*float64(len(entry.name))
	}
	for _, t := range timelines {
		y += line + line/2
		label(8, y, fmt.Sprintf("%s: %.1f s", t.Title, t.Seconds))
		for _, row := range t.Rows {
			y += line
			label(16, y, row.Machine)
			for _, span := range row.Spans {
				bar(x(span.From), y, x(span.To)-x(span.From), legend[span.Activity].colour)
			}
		}
	}
	y += line
	for seconds := 0; float64(seconds) <= longest; seconds += 10 {
		label(x(float64(seconds)), y, fmt.Sprintf("|%d s", seconds))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="790" height="%d" font-family="sans-serif" font-size="12">`+
		"\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n", y+line/2, body.String())
}
