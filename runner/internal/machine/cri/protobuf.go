package cri

import (
	"encoding/binary"
	"slices"
)

// lengthDelimited is the wire type of strings and messages, the only ones used here.
const lengthDelimited = 2

// field encodes a field whose number is below 16.
func field(number byte, parts ...[]byte) []byte {
	value := slices.Concat(parts...)
	return append(binary.AppendUvarint([]byte{number<<3 | lengthDelimited}, uint64(len(value))), value...)
}

// cutFirstField splits a message that begins with field 1. For any other it returns nothing.
func cutFirstField(message []byte) (value, rest []byte) {
	if len(message) == 0 || message[0] != 1<<3|lengthDelimited {
		return nil, nil
	}
	size, width := binary.Uvarint(message[1:])
	if width <= 0 || size > uint64(len(message)-1-width) {
		return nil, nil
	}
	body := message[1+width:]
	return body[:size], body[size:]
}
