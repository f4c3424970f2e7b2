package cloudconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// shape is what cloud-init takes at one place. A nil *shape takes anything.
type shape struct {
	text, number, truth, null bool
	// words is the text that is taken, if not all is.
	words []string

	list  bool
	items *shape

	object bool
	fields map[string]*shape
	// names has the keys of fields, sorted.
	names, required []string
	// open is set if keys other than fields are taken, with values of the shape others.
	open   bool
	others *shape
}

var (
	text    = &shape{text: true}
	number  = &shape{number: true}
	truth   = &shape{truth: true}
	null    = &shape{null: true}
	texts   = listOf(text)
	anyMap  = mapOf(nil)
	command = either(text, texts)
)

func oneOf(words string) *shape  { return &shape{words: strings.Fields(words)} }
func listOf(items *shape) *shape { return &shape{list: true, items: items} }
func mapOf(values *shape) *shape { return &shape{object: true, open: true, others: values} }

// keys gives a shape to each name in a list. A name that ends in ! is required, of
// a|b! one is, and * is any other.
type keys map[string]*shape

func object(groups keys) *shape {
	s := &shape{object: true, fields: map[string]*shape{}}
	for names, value := range groups {
		for name := range strings.FieldsSeq(names) {
			if name == "*" {
				s.open, s.others = true, value
				continue
			}
			name, required := strings.CutSuffix(name, "!")
			for choice := range strings.SplitSeq(name, "|") {
				s.fields[choice] = value
			}
			if required {
				s.required = append(s.required, name)
			}
		}
	}
	s.names = slices.Sorted(maps.Keys(s.fields))
	slices.Sort(s.required)
	return s
}

// either joins shapes, of which at most one is a list and one a map.
func either(choices ...*shape) *shape {
	s := &shape{}
	for _, c := range choices {
		s.text, s.number, s.truth, s.null = s.text || c.text, s.number || c.number, s.truth || c.truth, s.null || c.null
		s.words = append(s.words, c.words...)
		if c.list {
			s.list, s.items = true, c.items
		}
		if c.object {
			s.object, s.fields, s.names, s.required, s.open, s.others = true, c.fields, c.names, c.required, c.open, c.others
		}
	}
	return s
}

func (s *shape) field(key string) *shape {
	if s == nil {
		return nil
	}
	if field, ok := s.fields[key]; ok {
		return field
	}
	return s.others
}

func (s *shape) item() *shape {
	if s == nil {
		return nil
	}
	return s.items
}

// takes reports whether n is of the right kind, whatever it holds.
func (s *shape) takes(n *yamldoc.Node) bool {
	if n.Kind != yamldoc.Scalar {
		return n.Kind == yamldoc.List && s.list || n.Kind == yamldoc.Map && s.object || n.Kind == yamldoc.Null && s.null
	}
	return s.text || slices.Contains(s.words, n.Text) || s.takesBare(n)
}

// takesBare reports whether n is taken as a number or a boolean.
func (s *shape) takesBare(n *yamldoc.Node) bool {
	_, isBool := n.Bool()
	return n.Bare && (s.truth && isBool || s.number && plainNumber.MatchString(n.Text))
}

// kinds names each kind of value that is taken.
func (s *shape) kinds() (names []string) {
	for _, kind := range []struct {
		taken bool
		name  string
	}{
		{s.text, "text"}, {s.number, "a number"}, {s.truth, "true or false"},
		{len(s.words) > 0, "one of " + strings.Join(s.words, ", ")}, {s.list, "a list"}, {s.object, "a map (key: value)"},
	} {
		if kind.taken {
			names = append(names, kind.name)
		}
	}
	return names
}

// expectation says what to write in place of n.
func (s *shape) expectation(n *yamldoc.Node) string {
	expected := "expected " + strings.Join(s.kinds(), ", or ")
	switch {
	case n.Kind == yamldoc.Null:
		return expected + ", found nothing; fill it in or remove it"
	case n.Kind == yamldoc.Scalar && !n.Bare && (s.truth || s.number):
		return expected + ", without quotes"
	case s.text:
		return expected + "; put it in quotes"
	case s.list:
		return expected + `; start each item with "- "`
	}
	return expected
}
