package yamldoc

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
)

// suspects are what makes a line fail to parse when it looks right. Each pattern's
// group is where the fault is.
var suspects = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("^ *(\t)"), "YAML does not allow tabs for indentation; use spaces"},
	{regexp.MustCompile("^ *(```)"), "this is the fence of a Markdown code block; remove it, and its partner"},
	{regexp.MustCompile(`^(<{7} |={7}$|>{7} )`), "this marks a merge conflict; finish the merge"},
	{regexp.MustCompile(`(?:^|[,{\[] )\s*(//|/\*)`), "comments start with #, in JSON too; change or remove this one"},
	{regexp.MustCompile("([" + curlyQuotes + "])"), ErrCurlyQuotes.Error()},
	{regexp.MustCompile(`^[^#]*?([\x{a0}\x{2000}-\x{200d}\x{202f}\x{2060}\x{3000}\x{feff}])`), "found a no-break space or another invisible character; retype the line with plain spaces"},
	{regexp.MustCompile(`^ *([–—•]) `), `a list's items start with "- "; use a plain hyphen`},
	{regexp.MustCompile(`^[\w -]*(：)`), "found a full-width colon; use a plain one, and a space"},
}

var syntaxHints = []struct{ symptom, fix string }{
	{"not allowed in this context", `check the indentation, and put text that holds ": " or starts with [ in quotes`},
	{"non-map value", "write key: value, with a space after the colon"},
	{"unexpected key name", "write key: value, with a space after the colon"},
	{"flow map", "if this is text that starts with {, put it in quotes"},
	{"multi-line content", `indent the text below the "|", or write "" for none`},
	{"reserved character", "put the text in quotes"},
	{"unknown escape", `in double quotes write \\ for a backslash, or use single quotes`},
}

func (d *Document) syntaxProblem(err error) *Problem {
	var syntax yaml.Error
	if !errors.As(err, &syntax) || syntax.GetToken() == nil {
		return newProblem(1, 1, "this is not valid YAML")
	}
	problem := problemAt(syntax.GetToken(), "not valid YAML: %s", syntax.GetMessage())
	problem.Cause = ""
	// The parser often stumbles a line after the fault.
	for number := min(problem.Line, len(d.lines)); number >= max(problem.Line-1, 1); number-- {
		line := d.lines[number-1]
		for _, suspect := range suspects {
			if match := suspect.pattern.FindStringSubmatchIndex(line); match != nil {
				return newProblem(number, utf8.RuneCountInString(line[:match[2]])+1, suspect.message)
			}
		}
	}
	for _, h := range syntaxHints {
		if strings.Contains(syntax.GetMessage(), h.symptom) {
			problem.Message += "; " + h.fix
		}
	}
	return problem
}
