package yamldoc

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Parse reads a file that holds one map. If it cannot, ok is false and the
// document holds nothing but the reason.
func Parse(source []byte) (doc *Document, ok bool) {
	doc = &Document{faulty: map[string]bool{}}
	if problem := doc.read(source); problem != nil {
		doc.problems, doc.reported = nil, tally{}
		doc.add(*problem)
		return doc, false
	}
	return doc, true
}

func (d *Document) read(source []byte) *Problem {
	if len(source) > MaxSize {
		return &Problem{Message: fmt.Sprintf("the file is larger than the limit of %d KiB; check that it is the right file", MaxSize>>10)}
	}
	d.lines = strings.Split(toText(source), "\n")
	if problem := checkCharacters(d.lines); problem != nil {
		return problem
	}
	body, problem := d.syntax()
	if problem != nil {
		return problem
	}
	r := resolver{doc: d, anchors: map[string]*anchored{}}
	d.root = r.node(body, 0)
	if r.fatal != nil {
		return r.fatal
	}
	if d.root.Kind != Map {
		return &Problem{Line: d.root.Line, Column: d.root.Column, Message: "expected lines of the form key: value, found " + d.root.shape()}
	}
	return nil
}

// syntax returns the body of the only document that has one.
func (d *Document) syntax() (ast.Node, *Problem) {
	if problem := checkRuns(d.lines); problem != nil {
		return nil, problem
	}
	all := lexer.Tokenize(d.Text())
	tokens, problem := onlyDocument(all)
	if problem == nil {
		problem = checkLimits(tokens)
	}
	if problem != nil {
		return nil, problem
	}
	relocate(linked(all), d.lines)
	d.warnOfSlips(all)
	tokens = linked(fillEmptyValues(linked(joinColons(linked(tokens)))))
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, d.syntaxProblem(err)
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, &Problem{Line: 1, Column: 1, Message: "the file is empty"}
	}
	return file.Docs[0].Body, nil
}

var braceDepth = map[token.Type]int{token.MappingStartType: 1, token.MappingEndType: -1}

// onlyDocument drops comments, directives and document markers. The parser cannot
// be left to do so: it ignores everything after an empty document.
func onlyDocument(tokens token.Tokens) (body token.Tokens, problem *Problem) {
	ended, directiveLine, braces := false, 0, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = len(body) > 0
		case t.Type == token.DirectiveType && len(body) == 0:
			directiveLine = t.Position.Line
		case t.Type == token.CommentType || t.Position.Line == directiveLine:
		// One JSON document follows another with no marker between them.
		case ended, t.Type == token.MappingStartType && braces == 0 && len(body) > 0 && body[0].Type == token.MappingStartType:
			return nil, problemAt(t, "a second document starts here; give each its own file")
		default:
			body.Add(t)
			braces += braceDepth[t.Type]
		}
	}
	return body, nil
}

// problemAt's arguments must not come from the file.
func problemAt(t *token.Token, format string, args ...any) *Problem {
	return newProblem(t.Position.Line, max(t.Position.Column, 1), fmt.Sprintf(format, args...))
}

func newProblem(line, column int, message string) *Problem {
	return &Problem{Line: line, Column: column, Message: message, Cause: message}
}
