package kubeadmconfig

import (
	"bytes"
	"encoding/json"
	"maps"
)

// layer builds one document from three layers, each overriding the one before:
// Joinery's defaults, what the user wrote, and what Joinery requires.
//
// The first and last are upstream types, which cannot tell an unset field from a
// zero one, so their zeros are dropped. The user's are kept.
func layer[T any](defaults T, written map[string]any, required T) (json.RawMessage, error) {
	below, err := nonZero(defaults)
	if err != nil {
		return nil, err
	}
	above, err := nonZero(required)
	if err != nil {
		return nil, err
	}
	return json.Marshal(merge(merge(below, written), above))
}

func nonZero[T any](document T) (map[string]any, error) {
	var zero T
	blank, err := toTree(zero)
	if err != nil {
		return nil, err
	}
	tree, err := toTree(document)
	prune(tree, blank)
	return tree, err
}

func toTree(document any) (tree map[string]any, err error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// prune removes what tree shares with blank, the tree of its type's zero value.
func prune(tree, blank map[string]any) {
	for key, value := range tree {
		zero, inBlank := blank[key]
		switch value := value.(type) {
		case map[string]any:
			inner, _ := zero.(map[string]any)
			prune(value, inner)
			if len(value) == 0 && (inBlank || blank == nil) {
				delete(tree, key)
			}
		case []any:
			for _, item := range value {
				if fields, ok := item.(map[string]any); ok {
					maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
				}
			}
		default:
			if value == "" || inBlank && value == zero {
				delete(tree, key)
			}
		}
	}
}

// merge lays above over below, map by map, and changes neither.
func merge(below, above map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, below)
	for key, value := range above {
		if inner, isMap := value.(map[string]any); isMap {
			under, _ := merged[key].(map[string]any)
			value = merge(under, inner)
		}
		merged[key] = value
	}
	return merged
}

// without returns a copy of tree that lacks the field at path.
func without(tree map[string]any, path ...string) map[string]any {
	tree = maps.Clone(tree)
	if len(path) == 1 {
		delete(tree, path[0])
	} else if inner, ok := tree[path[0]].(map[string]any); ok {
		tree[path[0]] = without(inner, path[1:]...)
	}
	return tree
}
