package yamldoc

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// resolver turns the parser's syntax tree into nodes.
type resolver struct {
	doc     *Document
	anchors map[string]*anchored
	// nodes and text count what the document would hold with every alias written out.
	nodes, text int
	deepest     int
	fatal       *Problem
}

// anchored is a value that aliases share, and what each use of it costs.
type anchored struct {
	node                *Node
	nodes, text, height int
}

func (r *resolver) node(source ast.Node, depth int) *Node {
	position := source.GetToken().Position
	n := &Node{Line: position.Line, Column: max(position.Column, 1)}
	if !r.spend(source, 1, len(source.GetToken().Value), depth) {
		return n
	}
	switch source := source.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		return r.anchor(source, depth)
	case *ast.AliasNode:
		return r.alias(source, depth)
	case *ast.TagNode:
		return r.tagged(source, depth)
	case *ast.MappingKeyNode:
		return r.node(source.Value, depth)
	case *ast.MappingNode:
		r.mapping(n, source.Values, depth)
	case *ast.MappingValueNode:
		r.mapping(n, []*ast.MappingValueNode{source}, depth)
	case *ast.SequenceNode:
		n.Kind = List
		for _, item := range source.Values {
			n.Items = append(n.Items, r.node(item, depth+1))
		}
	case *ast.LiteralNode:
		n.Kind, n.Text = Scalar, blockText(source)
		r.spend(source, 0, len(n.Text), depth)
	default:
		r.scalar(n, source)
	}
	return n
}

func (r *resolver) scalar(n *Node, source ast.Node) {
	t := source.GetToken()
	if t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType {
		n.Kind, n.Text = Scalar, t.Value
		return
	}
	n.Kind, n.Text, n.Bare = Scalar, fold(bareLines(t)), true
}

func (r *resolver) spend(at ast.Node, nodes, text, depth int) bool {
	r.nodes, r.text, r.deepest = r.nodes+nodes, r.text+text, max(r.deepest, depth)
	switch {
	case depth > maxDepth:
		r.fail(at, "nested more than %d levels deep", maxDepth)
	case r.nodes > maxNodes || r.text > maxText:
		r.fail(at, "aliases expand to more than %d values or %d MiB", maxNodes, maxText>>20)
	}
	return r.fatal == nil
}

func (r *resolver) fail(at ast.Node, format string, args ...any) *Node {
	if r.fatal == nil {
		r.fatal = problemAt(at.GetToken(), format, args...)
	}
	return &Node{}
}

func (r *resolver) anchor(source *ast.AnchorNode, depth int) *Node {
	nodes, text, deepest := r.nodes, r.text, r.deepest
	r.deepest = depth
	n := r.node(source.Value, depth)
	if n.Kind == Null {
		r.doc.warn(source.GetToken(), "& starts an anchor, and this one has no value; if it is text, put it in quotes")
	}
	r.anchors[source.Name.GetToken().Value] = &anchored{n, r.nodes - nodes, r.text - text, r.deepest - depth}
	r.deepest = max(r.deepest, deepest)
	return n
}

func (r *resolver) alias(source *ast.AliasNode, depth int) *Node {
	target := r.anchors[source.Value.GetToken().Value]
	if target == nil {
		return r.fail(source, "this alias names no anchor that is complete above it; if it is text, put it in quotes")
	}
	r.spend(source, target.nodes, target.text, depth+target.height)
	return target.node
}

func (r *resolver) tagged(source *ast.TagNode, depth int) *Node {
	n := *r.node(source.Value, depth)
	switch tag := source.Start.Value; tag {
	case "!!str", "!!binary":
		if n.Kind == Null {
			n.Kind = Scalar
		}
		n.Bare, n.Binary = false, tag == "!!binary"
	case "!!int", "!!float", "!!bool":
		n.Bare = true
	case "!!map", "!!seq", "!!null":
	default:
		return r.fail(source, "this tag is not supported; if it is text that starts with !, put it in quotes")
	}
	return &n
}
