package containerd

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// document is a decoded TOML table. It has no Go type of its own, since the settings
// of any plugin and any release of containerd must survive an edit.
type document = map[string]any

// setting is the path of keys that leads to a value.
type setting []string

// parse never quotes the text, which may hold a registry's password.
func parse(text string) (document, error) {
	d := document{}
	err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &d)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, uneditable{fmt.Errorf("line %d is not valid TOML", line)}
	} else if err != nil {
		return nil, uneditable{errors.New("it is not valid TOML")}
	}
	return d, nil
}

func format(d document) (string, error) {
	var text strings.Builder
	err := toml.NewEncoder(&text).SetIndentTables(true).Encode(d)
	return text.String(), err
}

func same(a, b document) bool { return reflect.DeepEqual(a, b) }

func (s setting) below(keys ...string) setting { return slices.Concat(s, keys) }

// value is nil if the document does not have the setting.
func (s setting) value(d document) (value any) {
	for _, key := range s {
		value = d[key]
		d, _ = value.(document)
	}
	return value
}

func (s setting) text(d document) string {
	text, _ := s.value(d).(string)
	return text
}

// isSet reports whether the setting has a value, or is a table with one anywhere beneath it.
func (s setting) isSet(d document) bool {
	table, isTable := s.value(d).(document)
	for key := range table {
		if (setting{key}).isSet(table) {
			return true
		}
	}
	return !isTable && s.value(d) != nil
}

// set returns a copy of the document in which the setting has a value.
func (s setting) set(d document, value any) document {
	if len(s) > 1 {
		table, _ := d[s[0]].(document)
		value = s[1:].set(table, value)
	}
	changed := document{}
	maps.Copy(changed, d)
	changed[s[0]] = value
	return changed
}
