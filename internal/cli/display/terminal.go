package display

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// terminal redraws its last lines in place.
type terminal struct {
	file     *os.File
	inColour bool
	drawn    []line
}

// openTerminal returns nil unless w can move its cursor.
func openTerminal(w io.Writer) *terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" || !enableEscapes(file) {
		return nil
	}
	return &terminal{file: file, inColour: os.Getenv("NO_COLOR") == ""}
}

// InColour reports whether w is a terminal that shows colour, and NO_COLOR is unset or empty.
func InColour(w io.Writer) bool {
	t := openTerminal(w)
	return t != nil && t.inColour
}

func (t *terminal) size() (width, height int) {
	width, height, err := term.GetSize(int(t.file.Fd()))
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}

// replace puts text that stays, and then new live lines, where the last ones were.
func (t *terminal) replace(text string, lines []line) {
	if text == "" && slices.EqualFunc(lines, t.drawn, slices.Equal) {
		return
	}
	var out strings.Builder
	width, _ := t.size()
	up := 0
	for _, l := range t.drawn {
		// A window that was made narrower has folded them.
		up += max(1, (len([]rune(l.render(false)))+width-1)/width)
	}
	if up > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA", up)
	}
	const clearLine, clearBelow = "\x1b[K", "\x1b[J"
	for kept := range strings.Lines(text) {
		out.WriteString(strings.TrimSuffix(kept, "\n") + clearLine + "\n")
	}
	for _, l := range lines {
		// Wrapping is off, in case a character is wider than it counts.
		out.WriteString("\x1b[?7l" + l.render(t.inColour) + clearLine + "\x1b[?7h\n")
	}
	if up > 0 {
		out.WriteString(clearBelow)
	}
	t.drawn = lines
	_, _ = t.file.WriteString(out.String()) // the work goes on without an audience
}
