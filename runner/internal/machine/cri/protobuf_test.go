package cri

import (
	"fmt"
	"testing"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                                       "[] 0",
		"\x0a\x01a\x0a\x02bc":                    "[a bc] 0",
		"\x18\x96\x01\x12\x01x\x0a\x01a\x08\x01": "[a] 150", // among other fields and types
		"\x0a\x05a":                              "the container runtime's reply cannot be read: unexpected EOF",
	} {
		m, err := decode([]byte(data))
		got := fmt.Sprintf("%s %d", m.parts[1], m.numbers[3])
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", data, got, want)
		}
	}
}
