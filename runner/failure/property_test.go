package failure

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/joinery/joinery/internal/property" // fixes the seed
)

// Logs reach explain through serial consoles, terminals and clipboards.
func TestHowALogWasCopiedChangesNothing(t *testing.T) {
	all := faults(t)
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.SampledFrom(all).Draw(t, "fault").log
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		before, after := pick("", "\x1b[0m", "\x1b[1;31m"), pick("", "\x1b[0m")+pick("\n", "\r\n", "  \n", "\r\r\n")
		copied := pick("", "\n", "\ufeff")
		for line := range strings.Lines(log) {
			copied += before + strings.TrimSuffix(line, "\n") + after
		}
		if got, want := Classify(copied), Classify(log); got != want {
			t.Fatalf("%q:\n got %+v\nwant %+v", copied, got, want)
		}
	})
}
