package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/joinery/joinery/generator"
)

func TestErrorsCannotSteerATerminal(t *testing.T) {
	const said, shown = "a\x1b[2J\r\x07\u009b\x9b\u202eé\r\n\tb", "a\ufffd[2J\ufffd\ufffd\ufffd\ufffd\ufffdé\n\tb\n"
	for head, err := range map[string]error{
		"joinery: ": errors.New(said),
		"spec: ":    generator.Problems{{File: "spec", Message: said}},
	} {
		var out strings.Builder
		if report(err, &out); out.String() != head+shown {
			t.Errorf("it printed %q", out.String())
		}
	}
}
