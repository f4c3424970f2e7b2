package cloudconfig

import (
	"slices"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// RenderOver is like [Render], for one cloud-config laid over another. Maps are merged
// key by key, lists are joined, and anything else above replaces what is below.
func RenderOver(below, above yamldoc.Place) string {
	own, shared := render(above, below), Render(below)
	if own == "" || shared == "" {
		return own + shared
	}
	var w writer
	w.WriteString("#cloud-config")
	w.overlay(below, above, position{shape: document}, "")
	w.WriteString("\n")
	return w.String()
}

func (w *writer) overlay(below, above yamldoc.Place, pos position, indent string) {
	under, over := below.Node(), above.Node()
	switch {
	case over == nil:
		w.value(below, pos, indent)
	case under == nil || under.Kind != over.Kind || len(under.Fields)+len(under.Items) == 0:
		w.value(above, pos, indent)
	case over.Kind == yamldoc.List:
		for _, item := range slices.Concat(below.Items(), above.Items()) {
			w.WriteString("\n" + indent + "-")
			w.value(item, pos.item(), indent+"  ")
		}
	default:
		written := map[string]bool{}
		for _, field := range slices.Concat(under.Fields, over.Fields) {
			if name := field.Key.Text; !written[name] {
				written[name] = true
				w.WriteString("\n" + indent + key(field.Key, indent) + ":")
				w.overlay(below.At(name), above.At(name), pos.under(name), indent+"  ")
			}
		}
	}
}
