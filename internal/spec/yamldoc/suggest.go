package yamldoc

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

func (p Place) unknown(field Field, known map[string]reflect.Type) {
	if p.doc.reported.errors > maxProblems {
		return
	}
	names := slices.Sorted(maps.Keys(known))
	p.Field(field).KeyErrorf("unknown field; %s", ownWords(Suggest(field.Key.Text, names)))
	// A misspelt field need not also be reported as missing.
	if meant, ok := closest(field.Key.Text, names); ok && !p.At(meant).Exists() {
		p.doc.faulty[p.At(meant).Path()] = true
	}
}

// Suggest says what to write instead of a word that is none of the choices.
func Suggest(word string, choices []string) string {
	if meant, ok := closest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	if len(choices) > 20 {
		return "check its spelling and indentation"
	}
	return "expected one of " + strings.Join(choices, ", ")
}

// closest finds the choice that word is most likely a misspelling of.
func closest(word string, choices []string) (meant string, ok bool) {
	word = strings.ToLower(shorten(word))
	length, best := utf8.RuneCountInString(word), min(len(word)/3+1, 4)
	for _, choice := range choices {
		if max(length-len(choice), len(choice)-length) >= best {
			continue // too far apart to be worth measuring
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice)); distance < best {
			meant, best, ok = choice, distance, true
		}
	}
	return meant, ok
}
