package yamldoc

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Decode checks the document against the JSON tags of target's type, reports
// every unknown key and misfit value, and stores the rest in target.
//
// It returns the same values as a JSON tree. Unlike target, the tree tells a
// zero that was written from one that was not.
func (d *Document) Decode(target any) map[string]any {
	tree, _ := convert(d.At(), reflect.TypeOf(target)).(map[string]any)
	encoded, err := json.Marshal(tree)
	if err == nil {
		err = json.Unmarshal(encoded, target)
	}
	if err != nil {
		d.At().Errorf("%v", err)
	}
	return tree
}

// convert returns nil for a value that is absent or wrong.
func convert(p Place, t reflect.Type) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	n := p.node
	switch want := KindFor(t); {
	case n.Kind == Null, t == reflect.TypeFor[Unchecked]():
		return nil
	case n.Kind != want:
		p.Errorf("expected %s, found %s%s", describe(t), n.shape(), shapeHint(t, n))
		return nil
	case want == List:
		return convertList(p, t)
	case t.Kind() == reflect.Map:
		return convertMap(p, t)
	case want == Map:
		return convertStruct(p, t)
	}
	value, err := scalar(n, t)
	if err != nil {
		p.Errorf("%v", err)
	}
	return value
}

func shapeHint(t reflect.Type, found *Node) string {
	switch want := KindFor(t); {
	case want == List && t.Elem().Kind() == reflect.Struct:
		fields := slices.Sorted(maps.Keys(jsonFields(t.Elem())))
		return `; start each item with "- ", and give it the fields ` + strings.Join(fields, ", ")
	case want == List && found.Kind == Scalar:
		return "; put it in [brackets]"
	case want == List:
		return `; start each item with "- "`
	case want == Scalar:
		return "; if it is meant as text, put it in quotes"
	case found.Kind == Scalar && strings.Contains(found.Text, ":"):
		return "; put a space after the colon"
	}
	return ""
}

func convertList(p Place, t reflect.Type) []any {
	items := make([]any, len(p.node.Items))
	for i, item := range p.node.Items {
		if item.Kind == Null {
			p.Index(i).Errorf("this item is empty; fill it in or remove it")
		}
		items[i] = convert(p.Index(i), t.Elem())
	}
	return items
}

func convertMap(p Place, t reflect.Type) map[string]any {
	values := map[string]any{}
	for _, field := range p.node.Fields {
		at := p.Field(field)
		if field.Value.Kind == Null {
			at.Errorf(`expected %s, found nothing; give a value, which may be ""`, describe(t.Elem()))
		}
		if value := convert(at, t.Elem()); value != nil {
			values[field.Key.Text] = value
		}
	}
	return values
}

func convertStruct(p Place, t reflect.Type) map[string]any {
	known := jsonFields(t)
	values := map[string]any{}
	for _, field := range p.node.Fields {
		fieldType, ok := known[field.Key.Text]
		if !ok {
			p.unknown(field, known)
		} else if value := convert(p.Field(field), fieldType); value != nil {
			values[field.Key.Text] = value
		}
	}
	return values
}
