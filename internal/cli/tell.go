package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/generator"
)

// tell prints every error, warning and note. These quote hosts, servers and files, so
// it replaces whatever could steer a terminal. Lines and tabs stay.
func tell(stderr io.Writer, text string) {
	fmt.Fprintln(stderr, strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

// notef tells the user something that is not the command's result.
func notef(c *cli.Context, format string, args ...any) {
	tell(c.App.ErrWriter, "joinery: "+fmt.Sprintf(format, args...))
}

func printWarnings(c *cli.Context, warnings generator.Problems) {
	if len(warnings) > 0 {
		tell(c.App.ErrWriter, warnings.Error())
	}
}
