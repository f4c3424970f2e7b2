// Package property holds what the property tests share. Only tests import it.
//
// Importing it fixes rapid's seed, so that a run passes or fails for everyone alike.
// To search further, pass -rapid.seed=0 -rapid.checks=10000.
package property

import (
	"flag"
	"strings"

	"pgregory.net/rapid"
)

func init() {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		// The value is a number, so it cannot be refused.
		_ = seed.Value.Set("1")
	}
}

// Awkward is text that means something to a shell, systemd, a template, YAML, JSON or MIME.
var Awkward = []string{
	`'`, `"`, `\`, "$(id)", "`id`", "${HOME}", "$$", "; id", "%i", "%s", "%{ if }", "{{ .X }}", "{% raw %}", " #", ": ", "&a", "<b>",
	"\n", "\r\n", "\t", " ", "\n---\n", "\nJOINERY_END\n", "\n--==JOINERY==--\n", "é", "😀", "\u0085", "\u2028", "\ufeff", "\x1b",
}

// Text generates a mix of [Awkward] and arbitrary text, without a NUL.
func Text() *rapid.Generator[string] {
	pieces := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(Awkward), rapid.StringN(0, 8, -1)), 0, 8)
	return rapid.Map(pieces, func(pieces []string) string { return strings.ReplaceAll(strings.Join(pieces, ""), "\x00", "") })
}
