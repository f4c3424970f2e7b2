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

// message holds the fields of one, by number.
type message struct {
	// parts are strings and further messages.
	parts   map[protowire.Number][][]byte
	numbers map[protowire.Number]uint64
}

func (m message) text(number protowire.Number) string {
	return string(slices.Concat(m.parts[number]...))
}

func decode(data []byte) (message, error) {
	m := message{map[protowire.Number][][]byte{}, map[protowire.Number]uint64{}}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return m, fmt.Errorf("the container runtime's reply cannot be read: %w", protowire.ParseError(size))
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		switch kind {
		case protowire.BytesType:
			value, _ := protowire.ConsumeBytes(data[tagSize:])
			m.parts[number] = append(m.parts[number], value)
		case protowire.VarintType:
			m.numbers[number], _ = protowire.ConsumeVarint(data[tagSize:])
		default:
		}
		data = data[size:]
	}
	return m, nil
}

// results decodes the messages in a reply's field 1, which is where every reply has what is read of it.
func results(reply []byte) (found []message, err error) {
	outer, err := decode(reply)
	if err != nil {
		return nil, err
	}
	for _, part := range outer.parts[1] {
		inner, err := decode(part)
		if err != nil {
			return nil, err
		}
		found = append(found, inner)
	}
	return found, nil
}
