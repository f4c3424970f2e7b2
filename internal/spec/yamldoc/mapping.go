package yamldoc

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
)

// mapping fills n with its own entries, then with those that << brings in and it lacks.
func (r *resolver) mapping(n *Node, entries []*ast.MappingValueNode, depth int) {
	n.Kind = Map
	seen := map[string]*Node{}
	var inherited []Field
	for i, entry := range entries {
		key, value := r.node(entry.Key, depth+1), r.node(entry.Value, depth+1)
		if i == 0 {
			n.Line, n.Column = key.Line, key.Column
		}
		if key.Kind == Null {
			key = &Node{Kind: Scalar, Text: entry.Key.GetToken().Value, Line: key.Line, Column: key.Column}
		}
		switch first := seen[key.Text]; {
		case key.Kind != Scalar:
			r.fail(entry.Key, "a key must be text; if a value starts with {, put it in quotes")
		case key.CurlyQuoted():
			r.fail(entry.Key, "%v", ErrCurlyQuotes)
		case key.Bare && strings.ContainsFunc(key.Text, invisible):
			r.fail(entry.Key, "this key holds a no-break space or another invisible character; retype the line with plain spaces")
		case entry.Key.IsMergeKey():
			inherited = append(inherited, r.merged(entry, value)...)
		case first != nil:
			r.doc.add(Problem{Line: key.Line, Column: key.Column,
				Message: fmt.Sprintf("duplicate key %q, already set on line %d; keep one", shorten(key.Text), first.Line),
				Cause:   fmt.Sprintf("this key is already set on line %d; keep one", first.Line)})
		default:
			seen[key.Text] = key
			n.Fields = append(n.Fields, Field{key, value})
		}
	}
	for _, field := range inherited {
		if seen[field.Key.Text] == nil {
			seen[field.Key.Text] = field.Key
			n.Fields = append(n.Fields, field)
		}
	}
}

func (r *resolver) merged(entry *ast.MappingValueNode, value *Node) (fields []Field) {
	sources := value.Items
	if value.Kind != List {
		sources = []*Node{value}
	}
	for _, source := range sources {
		if source.Kind != Map {
			r.fail(entry.Key, "<< merges a map or a list of maps, not %s", source.shape())
		}
		fields = append(fields, source.Fields...)
	}
	return fields
}

func invisible(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }
