package yamldoc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// warnOfSlips finds valid YAML that hardly means what its author did.
func (d *Document) warnOfSlips(tokens token.Tokens) {
	for _, t := range tokens {
		if !isBare(t) {
			continue
		}
		if i := slices.IndexFunc(bareLines(t)[1:], looksLikeItem); i >= 0 {
			d.warn(t, fmt.Sprintf(`line %d starts with "- " but is indented further, so it continues this text; line the items up, or put the text in quotes`, t.Position.Line+1+i))
		}
		if t.NextType() == token.CommentType && t.Next.Position.Line == t.Position.Line && endsInsideQuotes(t.Value, t.Next.Value) {
			d.warn(t.Next, `" #" starts a comment, even between quotes that are inside a value; put the whole value in quotes, or below a "|"`)
		}
	}
}

func looksLikeItem(line string) bool { return strings.HasPrefix(line, "- ") }

// closedQuotes matches what a shell would take as quoted or escaped, and an apostrophe.
var closedQuotes = regexp.MustCompile(`\\.|"(\\.|[^"\\])*"|'[^']*'|\pL'\pL`)

func endsInsideQuotes(text, comment string) bool {
	rest := closedQuotes.ReplaceAllString(text, "")
	open := strings.IndexAny(rest, `"'`)
	return open >= 0 && strings.IndexByte(comment, rest[open]) >= 0
}

func (d *Document) warn(at *token.Token, message string) {
	problem := problemAt(at, "%s", message)
	problem.Warning = true
	d.add(*problem)
}
