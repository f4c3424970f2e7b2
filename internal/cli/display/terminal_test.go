package display

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestInColour(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skip(err)
	}
	defer screen.Close()
	defer terminal.Close()
	reader, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer pipe.Close()

	for name, c := range map[string]struct {
		w              io.Writer
		term, noColour string
		want           bool
	}{
		"terminal":      {terminal, "xterm", "", true},
		"NO_COLOR":      {terminal, "xterm", "1", false},
		"NO_COLOR of 0": {terminal, "xterm", "0", false},
		"dumb terminal": {terminal, "dumb", "", false},
		"pipe":          {pipe, "xterm", "", false},
		"buffer":        {&strings.Builder{}, "xterm", "", false},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColour)
		if got := InColour(c.w); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
