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

// firstField returns the strings or messages in a message's field 1, which is where every reply has what is read of it.
func firstField(message []byte) (found [][]byte, err error) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, fmt.Errorf("the container runtime's reply cannot be read: %w", protowire.ParseError(size))
		}
		if number == 1 && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagSize:])
			found = append(found, value)
		}
		message = message[size:]
	}
	return found, nil
}
