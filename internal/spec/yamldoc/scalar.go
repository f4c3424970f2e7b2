package yamldoc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Bool reads a scalar as a truth value, in any of YAML 1.1's words for one.
func (n *Node) Bool() (value, ok bool) {
	switch strings.ToLower(n.Text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

const curlyQuotes = "“”‘’„«"

// ErrCurlyQuotes is the complaint about a scalar that is [Node.CurlyQuoted].
var ErrCurlyQuotes error = ownWords(`curly quotes would become part of the text; use straight ones (")`)

// CurlyQuoted reports whether a word processor seems to have replaced a scalar's quotes.
func (n *Node) CurlyQuoted() bool {
	first, _ := utf8.DecodeRuneInString(n.Text)
	return n.Bare && strings.ContainsRune(curlyQuotes, first)
}

func (n *Node) shape() string {
	return [...]string{Null: "nothing", Scalar: "a single value", List: "a list", Map: "a map"}[n.Kind]
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9]+$`)

// scalar returns the JSON value that a scalar stands for in a field of type t.
func scalar(n *Node, t reflect.Type) (any, error) {
	if n.Binary {
		return nil, errors.New("expected text, found !!binary data")
	}
	if n.CurlyQuoted() {
		return nil, ErrCurlyQuotes
	}
	switch {
	case parsesItself(t):
		return selfParsed(n, t)
	case t.Kind() == reflect.String:
		return n.Text, nil
	case t.Kind() == reflect.Bool:
		if value, ok := n.Bool(); ok {
			return value, nil
		}
		return nil, fmt.Errorf("expected true or false, found %q", shorten(n.Text))
	case leadingZero.MatchString(n.Text):
		return nil, fmt.Errorf("%s could be octal or decimal; write it in decimal, without the leading zero", n.Text)
	}
	return number(n.Text, t)
}

// decimal covers .5, which JSON lacks, and the 3.0 that some tools write for a whole number.
var decimal = regexp.MustCompile(`^\+?(-?)([0-9]*)\.([0-9]+)$`)

func number(text string, t reflect.Type) (any, error) {
	value := json.Number(strings.TrimPrefix(text, "+"))
	if parts := decimal.FindStringSubmatch(text); parts != nil {
		value = json.Number(strings.TrimSuffix(parts[1]+cmp.Or(parts[2], "0")+"."+strings.TrimRight(parts[3], "0"), "."))
	}
	if value != "" && fits(value, t) {
		return value, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-0123456789") == "" {
		return nil, fmt.Errorf("%s is out of range", shorten(text))
	}
	return nil, fmt.Errorf("expected %s, found %q", describe(t), shorten(text))
}

// selfParsed handles types such as durations and quantities, which know their own syntax.
func selfParsed(n *Node, t reflect.Type) (any, error) {
	if fits(n.Text, t) {
		return n.Text, nil
	}
	// YAML lets a space stand between a date and its time.
	if stamp := strings.Replace(n.Text, " ", "T", 1); t.Name() == "Time" && fits(stamp, t) {
		return stamp, nil
	}
	if value := json.Number(n.Text); value != "" && fits(value, t) {
		return value, nil
	}
	// The value is not quoted, since one of these types is a token.
	return nil, fmt.Errorf("expected %s", describe(t))
}

func fits(value any, t reflect.Type) bool {
	encoded, err := json.Marshal(value)
	return err == nil && json.Unmarshal(encoded, reflect.New(t).Interface()) == nil
}

// describe names a type as a user knows it.
func describe(t reflect.Type) string {
	switch kind := t.Kind(); {
	case strings.HasSuffix(t.Name(), "Duration"):
		return "a duration with a unit, such as 90s, 20m or 24h"
	case t.Name() == "Time":
		return "a time such as 2030-01-31T12:00:00Z"
	case strings.HasPrefix(t.Name(), "Quantity"):
		return "a quantity such as 100Mi"
	case parsesItself(t):
		return "a valid " + t.Name()
	case kind == reflect.Struct, kind == reflect.Map:
		return "a map (key: value)"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.String:
		return "text"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Float32, kind == reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
