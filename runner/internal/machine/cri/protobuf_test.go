package cri

import (
	"fmt"
	"testing"
)

func TestValues(t *testing.T) {
	for message, want := range map[string]string{
		"":                                       "[]",
		"\x0a\x01a\x0a\x02bc":                    "[a bc]",
		"\x18\x96\x01\x12\x01x\x0a\x01a\x08\x01": "[a]", // among other fields and types
		"\x0a\x05a":                              "the container runtime's reply cannot be read: unexpected EOF",
	} {
		found, err := firstField([]byte(message))
		got := fmt.Sprintf("%s", found)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", message, got, want)
		}
	}
}
