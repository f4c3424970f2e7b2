package yamldoc

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// The parser gets white space wrong in two places. A script must arrive as it was
// written, so it is taken again from the token's source text.

var comment = regexp.MustCompile(`(^|[ \t])#.*`)

// bareLines returns the lines of an unquoted scalar. The parser drops its tabs, and
// from a line that starts with a hyphen on, it keeps comments and line breaks.
func bareLines(t *token.Token) []string {
	lines := strings.Split(strings.Trim(t.Origin, " \t\n"), "\n")
	for i := range lines {
		if i > 0 && strings.Contains(lines[i], "#") {
			lines[i] = comment.ReplaceAllString(lines[i], "")
		}
		lines[i] = strings.Trim(lines[i], " \t")
	}
	return lines
}

// fold joins lines with spaces. An empty line stands for a line break.
func fold(lines []string) string {
	var text strings.Builder
	for i, line := range lines {
		switch {
		case line == "":
			text.WriteByte('\n')
		case i > 0 && lines[i-1] != "":
			text.WriteByte(' ')
		}
		text.WriteString(line)
	}
	return strings.TrimRight(text.String(), "\n")
}

// blockText restores the spaces that end a block scalar with no final line break.
func blockText(n *ast.LiteralNode) string {
	text, source := n.Value.Value, n.Value.GetToken().Origin
	if strings.TrimSpace(text) == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	spaces, _, _ := strings.Cut(source[len(strings.TrimRight(source, " \t\n")):], "\n")
	return strings.TrimRight(text, " \t") + spaces
}
