package yamldoc

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

// Unchecked is the type of a field that takes any value and keeps none. Its
// owner reads the field through [Place.Node].
type Unchecked struct{}

// KindFor returns what must be written for a value of type t, which is not a pointer.
func KindFor(t reflect.Type) Kind {
	switch kind := t.Kind(); {
	case parsesItself(t):
		return Scalar
	case kind == reflect.Struct, kind == reflect.Map:
		return Map
	case kind == reflect.Slice:
		return List
	}
	return Scalar
}

func parsesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Key is a key that a struct takes.
type Key struct {
	Name string
	Type reflect.Type
	// Owner is the struct that declares it, which may be an embedded one.
	Owner reflect.Type
}

// Keys lists the keys that [Document.Decode] takes for a struct, in the order of its fields.
func Keys(t reflect.Type) (keys []Key) {
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			keys = append(keys, Keys(field.Type)...)
		case name != "" && name != "-":
			keys = append(keys, Key{Name: name, Type: field.Type, Owner: t})
		}
	}
	return keys
}

func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, key := range Keys(t) {
		fields[key.Name] = key.Type
	}
	return fields
}
