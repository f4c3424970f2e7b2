package failure

import "regexp"

const (
	hostPattern = `((?:\[[0-9a-fA-F:.]+\]|\w[\w.-]*\w)(?::\d+)?)`
	namePattern = `['"]?(\w[\w.-]*\w)`
)

// details finds what a cause's placeholders stand for. The first expression that matches wins.
var details = map[string][]func() *regexp.Regexp{
	"address": {lazy(`https?://(?:[^\s/@]*@)?` + hostPattern), lazy(`(?:dial tcp[46]?|->|server|connect to) ?` + hostPattern)},
	"dialled": {lazy(`dial tcp[46]?:? (?:lookup )?` + hostPattern), lazy(`https?://(?:[^\s/@]*@)?` + hostPattern)},
	"name":    {lazy(`(?i)(?:lookup|resolve host:|resolve host address) ` + namePattern), lazy(`(?i)resolv(?:e|ing) ` + namePattern)},
	"image":   {lazy(`(?i)(?:image|reference|manifest for)[ =]"?([\w.:-]+/[\w./:@-]*\w)`)},
	"path":    {lazy(`(?:^|[\s"'=(])(/[\w./+@-]*\w)`)},
	"socket":  {lazy(`(/\w[\w./-]*\.sock)`)},
	"field":   {lazy(`([\w.\[\]-]*[\w\]]): (?:Invalid value|Required value|Unsupported value|Forbidden|Duplicate value)`)},
	"operand": {lazy(`(?i)([\w./+@~-]*\w)'?: (?:no such file|directory nonexistent|permission denied|(?:command )?not found|unbound variable|parameter not set)`)},
	"check":   {lazy(`\[ERROR ([^\]]+)\]`)},
}

var placeholder = lazy(`<([^<>{}]*)\{(\w+)\}([^<>{}]*)>`)

func (m match) diagnosis(phase string) Diagnosis {
	cause := placeholder().ReplaceAllStringFunc(m.cause, func(optional string) string {
		part := placeholder().FindStringSubmatch(optional)
		if value := m.detail(part[2]); value != "" {
			return part[1] + value + part[3]
		}
		return ""
	})
	return Diagnosis{Known: true, Phase: phase, Action: m.action, Cause: cause, Advice: m.advice, Reason: m.reason}
}

func (m match) detail(name string) string {
	if name == "1" {
		return tidy(m.group, maxDetail)
	}
	for _, expr := range details[name] {
		if found := expr().FindStringSubmatch(m.text); found != nil {
			return tidy(found[1], maxDetail)
		}
	}
	return ""
}
