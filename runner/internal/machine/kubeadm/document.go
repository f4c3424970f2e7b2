package kubeadm

import (
	"encoding/json"
	"errors"
	"fmt"
)

// document is one of the plan's kubeadm documents. The runner knows only a few of
// its fields, and passes the rest on untouched. The first error sticks.
type document struct {
	raw json.RawMessage
	err error
}

type object map[string]json.RawMessage

// set puts value at path, making the objects on the way.
func (d *document) set(value any, path ...string) {
	d.edit(path, func(json.RawMessage) (any, error) { return value, nil })
}

// setInOnly is set, inside the one item of a list.
func (d *document) setInOnly(list string, value any, path ...string) {
	d.edit([]string{list}, func(old json.RawMessage) (any, error) {
		var items []json.RawMessage
		if err := unmarshal(old, &items); err != nil || len(items) != 1 {
			return nil, errors.New("expected one item")
		}
		item := document{raw: items[0]}
		item.set(value, path...)
		return []json.RawMessage{item.raw}, item.err
	})
}

// add appends value to the list at path.
func (d *document) add(value any, path ...string) {
	d.edit(path, func(old json.RawMessage) (any, error) {
		var list []json.RawMessage
		if err := unmarshal(old, &list); err != nil {
			return nil, err
		}
		item, err := json.Marshal(value)
		return append(list, item), err
	})
}

func (d *document) edit(path []string, change func(old json.RawMessage) (any, error)) {
	if d.err != nil {
		return
	}
	if d.raw, d.err = edit(d.raw, path, change); d.err != nil {
		d.err = fmt.Errorf("the plan's kubeadm configuration has the wrong shape at %v", path)
	}
}

func edit(raw json.RawMessage, path []string, change func(json.RawMessage) (any, error)) (json.RawMessage, error) {
	if len(path) == 0 {
		value, err := change(raw)
		if err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
	var fields object
	err := unmarshal(raw, &fields)
	if err != nil {
		return nil, err
	}
	if fields == nil {
		fields = object{}
	}
	if fields[path[0]], err = edit(fields[path[0]], path[1:], change); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func unmarshal(raw json.RawMessage, into any) error {
	if len(raw) == 0 {
		return nil
	}
	return json.Unmarshal(raw, into)
}
