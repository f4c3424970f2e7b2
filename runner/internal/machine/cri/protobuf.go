package cri

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// field encodes a string or a message. The generated types of k8s.io/cri-api would bring gRPC with them.
func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

// values returns the strings or messages that a message has in one field.
func values(message []byte, wanted protowire.Number) (found [][]byte, err error) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, fmt.Errorf("the container runtime's reply cannot be read: %w", protowire.ParseError(size))
		}
		if number == wanted && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagSize:])
			found = append(found, value)
		}
		message = message[size:]
	}
	return found, nil
}
