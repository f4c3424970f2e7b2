package yamldoc

import (
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"
)

// The parser misreads a few things without a word. They are put right in its tokens.

// relocate moves unquoted text that spans lines back to where it starts. The lexer
// places it at its end if one of the lines starts with a hyphen.
func relocate(tokens token.Tokens, source []string) {
	for _, t := range tokens {
		if !isBare(t) || t.Prev == nil {
			continue
		}
		lines := bareLines(t)
		for number := t.Prev.Position.Line; len(lines) > 1 && number >= 1 && number < min(t.Position.Line, len(source)); number++ {
			if before, found := strings.CutSuffix(strings.TrimRight(source[number-1], " \t"), lines[0]); found {
				t.Position.Line, t.Position.Column = number, utf8.RuneCountInString(before)+1
			}
		}
	}
}

// joinColons undoes the lexer's habit of splitting at every colon between braces,
// which would make a map of the 22:22 in {ports: [22:22]}. A key's own colon is
// left alone, even with no space after it.
func joinColons(tokens token.Tokens) (joined token.Tokens) {
	// inValue says, for each open bracket or brace, whether a key's colon cannot come next.
	type collection struct{ list, inValue bool }
	var open []collection
	for i := 0; i < len(tokens); i++ {
		t, last := tokens[i], len(open)-1
		switch {
		case t.Type == token.SequenceStartType:
			open = append(open, collection{list: true, inValue: true})
		case t.Type == token.MappingStartType:
			open = append(open, collection{})
		case last < 0:
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			open = open[:last]
		case t.Type == token.CollectEntryType:
			open[last].inValue = open[last].list
		case t.Type != token.MappingValueType:
		case open[last].inValue && !isClosed(t.Prev) && isBare(t.Next) && strings.TrimLeft(t.Next.Origin, " \t\n") == t.Next.Origin:
			source, position := ":"+t.Next.Origin, t.Position
			if before := joined[len(joined)-1]; isBare(before) {
				source, position, joined = before.Origin+source, before.Position, joined[:len(joined)-1]
			}
			t = token.String(strings.TrimSpace(source), source, position)
			i++
		default:
			open[last].inValue = true
		}
		joined = append(joined, t)
	}
	return joined
}

// isClosed reports whether t ends a value that a colon cannot continue.
func isClosed(t *token.Token) bool {
	return t.Indicator == token.QuotedScalarIndicator || t.Type == token.SequenceEndType || t.Type == token.MappingEndType
}

// isBare reports whether t is an unquoted scalar, and not the name of an anchor or the body of a block.
func isBare(t *token.Token) bool {
	if t == nil || t.Indicator != token.NotIndicator || t.Type == token.InvalidType || t.Type == token.MergeKeyType {
		return false
	}
	if t.PreviousType() == token.CommentType {
		t = t.Prev
	}
	switch t.PreviousType() {
	case token.AnchorType, token.AliasType, token.LiteralType, token.FoldedType:
		return false
	}
	return true
}

// fillEmptyValues writes out the null after a hyphen or an anchor that has no value.
// The parser would take the keys that follow the list for that value.
func fillEmptyValues(tokens token.Tokens) (filled token.Tokens) {
	// owner is the hyphen or the key that the next value belongs to.
	var owner *token.Token
	flow := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow--
		case token.SequenceEntryType:
			owner = t
		case token.MappingValueType:
			owner = t.Prev
		}
		filled = append(filled, t)
		if flow == 0 && owner != nil && (t == owner || t.PreviousType() == token.AnchorType) && !belongs(t.Next, owner) {
			position := *t.Position
			position.Column++
			filled = append(filled, token.New("null", "null", &position))
		}
	}
	return filled
}

func belongs(value, owner *token.Token) bool {
	if value == nil {
		return false
	}
	// A list may stand in the same column as its key.
	if value.Type == token.SequenceEntryType && owner.Type != token.SequenceEntryType {
		return value.Position.Column >= owner.Position.Column
	}
	return value.Position.Column > owner.Position.Column
}

// linked makes each token's neighbours those that it has now.
func linked(tokens token.Tokens) (all token.Tokens) {
	for _, t := range tokens {
		t.Prev, t.Next = nil, nil
		all.Add(t)
	}
	return all
}
