package specschema

import "reflect"

// What the reader takes as text where it expects something else.
const (
	truthText    = `^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$`
	integerText  = `^\+?-?(0|[1-9][0-9]*|(0|[1-9][0-9]*)?\.0+)$`
	numberText   = `^\+?-?([0-9]+|[0-9]*\.[0-9]+)([Ee][-+]?[0-9]+)?$`
	durationText = `^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`
)

// scalar follows the reader, to which a value is text until its field is known:
// "3" will do for a number, and 1.30 for text. The usual type comes first.
func scalar(t reflect.Type) *Schema {
	switch zero := reflect.Zero(t); {
	case t.Name() == "Duration":
		const message = "Expected a duration with a unit, such as 90s, 20m or 24h."
		// The one number that needs no unit is 0. A maximum would say so too, but with a misleading message.
		return &Schema{
			Type: []string{"string", "integer"}, Pattern: durationText, PatternMessage: message,
			If: &Schema{Enum: []any{0, nil}}, Else: &Schema{Type: []string{"string"}, Message: message},
		}
	case t.Kind() == reflect.Bool:
		return &Schema{Type: []string{"boolean", "string"}, Pattern: truthText, PatternMessage: "Expected true or false."}
	case zero.CanInt(), zero.CanUint():
		return &Schema{Type: []string{"integer", "string"}, Pattern: integerText, PatternMessage: "Expected a whole number."}
	case zero.CanFloat():
		return &Schema{Type: []string{"number", "string"}, Pattern: numberText, PatternMessage: "Expected a number."}
	}
	return &Schema{Type: []string{"string", "number", "boolean"}}
}
