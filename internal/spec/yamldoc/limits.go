package yamldoc

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// MaxSize is the largest file that is read, in bytes.
const MaxSize = 512 << 10

const (
	maxDepth  = 64
	maxTokens = 20_000
	// maxPath bounds the keys above any value, together. The parser copies them for every value.
	maxPath = 2048
	// maxNodes and maxText apply after aliases are expanded.
	maxNodes = 50_000
	maxText  = 4 << 20
	// maxRun bounds the tabs, or the signs <, in a row. The lexer's time grows with their square.
	maxRun = 256

	maxProblems = 100
	maxMessage  = 1 << 10
	maxSource   = 8 << 10
)

func checkRuns(lines []string) *Problem {
	for i, line := range lines {
		tabs, signs := 0, 0
		for _, b := range []byte(line) {
			switch b {
			case '\t':
				tabs, signs = tabs+1, 0
			case '<':
				tabs, signs = 0, signs+1
			case ' ':
				signs = 0
			default:
				tabs, signs = 0, 0
			}
			if max(tabs, signs) > maxRun {
				return newProblem(i+1, 1, fmt.Sprintf("this line has more than %d tabs or signs < in a row; if they are meant, encode the text in base64", maxRun))
			}
		}
	}
	return nil
}

// checkLimits refuses what would cost the parser seconds or gigabytes.
func checkLimits(tokens token.Tokens) *Problem {
	if len(tokens) > maxTokens {
		return problemAt(tokens[maxTokens], "the file has more than %d keys, values and punctuation marks", maxTokens)
	}
	var n nesting
	for _, t := range tokens {
		n.follow(t)
		if len(n.open) > 2*maxDepth {
			return problemAt(t, "nested more than %d levels deep", maxDepth)
		}
		if n.pathLength() > maxPath {
			return problemAt(t, "the keys that lead here are longer than %d bytes together", maxPath)
		}
	}
	return nil
}

// nesting estimates, from tokens alone, which collections and keys are open.
type nesting struct {
	open []level
	// flow counts the open brackets and braces.
	flow int
}

type level struct {
	column, keyLength int
	bracket           bool
}

func (n *nesting) follow(t *token.Token) {
	switch {
	case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
		n.open, n.flow = append(n.open, level{bracket: true}), n.flow+1
	case t.Type == token.CollectEntryType:
		n.closeWhile(func(l level) bool { return !l.bracket })
	case (t.Type == token.SequenceEndType || t.Type == token.MappingEndType) && n.flow > 0:
		n.closeWhile(func(l level) bool { return !l.bracket })
		n.open, n.flow = n.open[:len(n.open)-1], n.flow-1
	case t.Type == token.SequenceEntryType:
		// A list may stand in the same column as its key.
		n.enter(level{column: 2*t.Position.Column + 1})
	case t.NextType() == token.MappingValueType:
		n.enter(level{column: 2 * t.Position.Column, keyLength: len(t.Value)})
	}
}

func (n *nesting) enter(next level) {
	n.closeWhile(func(l level) bool { return n.flow == 0 && l.column >= next.column })
	n.open = append(n.open, next)
}

func (n *nesting) closeWhile(ended func(level) bool) {
	for len(n.open) > 0 && ended(n.open[len(n.open)-1]) {
		n.open = n.open[:len(n.open)-1]
	}
}

func (n *nesting) pathLength() (length int) {
	for _, l := range n.open {
		length += l.keyLength
	}
	return length
}
