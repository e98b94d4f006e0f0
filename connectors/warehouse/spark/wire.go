//go:build full

package spark

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. The field numbers are those of Spark's base.proto,
// relations.proto and types.proto.
type message []byte

func (m message) with(number protowire.Number, content []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), content)
}

func (m message) withText(number protowire.Number, text string) message {
	return m.with(number, []byte(text))
}

func (m message) withNumber(number protowire.Number, n uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), n)
}

// nest puts content inside one message for each number, of which the first is the outermost.
func nest(content []byte, numbers ...protowire.Number) message {
	for i := len(numbers) - 1; i >= 0; i-- {
		content = message{}.with(numbers[i], content)
	}
	return content
}

// field is one field of a message, with content if it has a length, and n if it is a varint.
type field struct {
	number  protowire.Number
	content message
	n       uint64
}

type fields []field

var errDamaged = errors.New("the server sent a message that is not in the Spark Connect protocol")

func (m message) parse() (all fields, err error) {
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			return nil, errDamaged
		}
		_, _, tag := protowire.ConsumeTag(m)
		f := field{number: number}
		switch kind { //nolint:exhaustive // No field of another kind is read.
		case protowire.BytesType:
			f.content, _ = protowire.ConsumeBytes(m[tag:])
		case protowire.VarintType:
			f.n, _ = protowire.ConsumeVarint(m[tag:])
		}
		all, m = append(all, f), m[size:]
	}
	return all, nil
}

// get returns a field, whose number is 0 if it is not there.
func (all fields) get(number protowire.Number) (found field) {
	for _, f := range all {
		if f.number == number {
			found = f
		}
	}
	return found
}

func (all fields) has(number protowire.Number) bool { return all.get(number).number != 0 }

func (all fields) text(number protowire.Number) string { return string(all.get(number).content) }

// rawCodec is the gRPC codec of a *message.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(v any) ([]byte, error) { return *v.(*message), nil }

// Unmarshal keeps data, which gRPC has copied for a codec of this kind.
func (rawCodec) Unmarshal(data []byte, v any) error {
	*v.(*message) = data
	return nil
}
