// Package redact hides what looks like a secret in text that the user wrote,
// before that text is quoted back.
package redact

import (
	"regexp"
	"strings"
)

// Hidden stands in for a secret.
const Hidden = "<hidden>"

const sensitive = `passw|secret|token|credential|private|[a-z_-]key`

var (
	sensitiveName = regexp.MustCompile(`(?i)` + sensitive)
	// assignment is a sensitive name and the rest of its line.
	assignment = regexp.MustCompile(`(?i)((?:auth|` + sensitive + `)\w*["']?\s*[:=]\s*|bearer\s+)\S.*`)
	// shaped is a bootstrap token, even a mistyped one, or a long run of base64 or hex.
	shaped   = regexp.MustCompile(`\b[a-zA-Z0-9]{6}\.[a-zA-Z0-9]{14,}\b|[A-Za-z0-9+/]{48,}={0,2}`)
	userinfo = regexp.MustCompile(`://[^/\s]+@`)
	// unescapedUserinfo has a slash in its password, which makes the URL wrong and so gets it quoted.
	unescapedUserinfo = regexp.MustCompile(`://[^/\s:]+:\S*@`)
	// bareUserinfo is what is left of it when the scheme is forgotten.
	bareUserinfo = regexp.MustCompile(`\b[\w.%-]+:[^/\s<>]+@`)
	// query is that of a URL, which may be a signature.
	query = regexp.MustCompile(`(\S\?)[\w.%-]+=[^\s"']*`)
)

// Text hides values that have the shape of a secret.
func Text(text string) string {
	text = unescapedUserinfo.ReplaceAllString(text, "://"+Hidden+"@")
	text = query.ReplaceAllString(text, "${1}"+Hidden)
	text = userinfo.ReplaceAllString(text, "://"+Hidden+"@")
	return shaped.ReplaceAllString(bareUserinfo.ReplaceAllString(text, Hidden+"@"), Hidden)
}

// URL hides a URL's credentials and its query.
func URL(url string) string {
	if address, _, found := strings.Cut(url, "?"); found {
		url = address + "?" + Hidden
	}
	return userinfo.ReplaceAllString(url, "://"+Hidden+"@")
}

// Line also hides whatever follows a name such as password.
func Line(line string) string {
	return Text(assignment.ReplaceAllString(line, "${1}"+Hidden))
}

// Value hides the value of a setting whose name or content suggests a secret.
func Value(name, value string) string {
	if sensitiveName.MatchString(name) {
		return Hidden
	}
	return Line(value)
}
