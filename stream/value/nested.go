package value

import (
	"encoding/binary"
	"iter"
)

// AppendNested appends a value in the encoding that lists, structs and maps are
// stored in. A value is its Kind byte and then:
//
//	Null                 nothing
//	Text, Binary         a uvarint length and the bytes
//	List, Struct, Map    a 4-byte length and the members
//	any other            Unit, Flags, varint Aux, varint Int, a uvarint length and Bytes
//
// A List's members are its elements. A Map's are key, value, key, value, and a
// Struct's are the same, with each field's name as a Text key. The encoding names
// every type, so values from two formats compare without their schemas.
func AppendNested(dst []byte, v *Value) []byte {
	if v.Kind.Nested() {
		dst, mark := BeginNested(dst, v.Kind)
		return EndNested(append(dst, v.Bytes...), mark)
	}
	dst = append(dst, byte(v.Kind))
	switch v.Kind {
	case Null:
		return dst
	case Text, Binary:
	default:
		dst = append(dst, byte(v.Unit), byte(v.Flags))
		dst = binary.AppendVarint(binary.AppendVarint(dst, int64(v.Aux)), v.Int)
	}
	return append(binary.AppendUvarint(dst, uint64(len(v.Bytes))), v.Bytes...)
}

// AppendFieldName appends the name that comes before a Struct field's value.
func AppendFieldName(dst []byte, name string) []byte {
	return append(binary.AppendUvarint(append(dst, byte(Text)), uint64(len(name))), name...)
}

// BeginNested starts a List, Struct or Map. Append its members, then call EndNested with the mark.
func BeginNested(dst []byte, kind Kind) (out []byte, mark int) {
	return append(dst, byte(kind), 0, 0, 0, 0), len(dst) + 5
}

// EndNested closes the value that BeginNested started.
func EndNested(dst []byte, mark int) []byte {
	binary.LittleEndian.PutUint32(dst[mark-4:], uint32(len(dst)-mark))
	return dst
}

// NextNested decodes the first value in b, which AppendNested wrote.
func NextNested(b []byte) (v Value, rest []byte) {
	v.Kind, b = Kind(b[0]), b[1:]
	switch v.Kind {
	case Null:
		return v, b
	case List, Struct, Map:
		end := 4 + int(binary.LittleEndian.Uint32(b))
		v.Bytes = b[4:end]
		return v, b[end:]
	case Text, Binary:
	default:
		v.Unit, v.Flags = Unit(b[0]), Flags(b[1])
		aux, n := binary.Varint(b[2:])
		number, m := binary.Varint(b[2+n:])
		v.Aux, v.Int, b = int32(aux), number, b[2+n+m:]
	}
	size, n := binary.Uvarint(b)
	if size > 0 {
		v.Bytes = b[n : n+int(size)]
	}
	return v, b[n+int(size):]
}

// Elements yields the elements of a List.
func (v *Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v.Bytes; len(rest) > 0; {
			var element Value
			if element, rest = NextNested(rest); !yield(element) {
				return
			}
		}
	}
}

// Entries yields the keys and values of a Map, or the names and values of a Struct.
func (v *Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for rest := v.Bytes; len(rest) > 0; {
			var key, member Value
			key, rest = NextNested(rest)
			if member, rest = NextNested(rest); !yield(key, member) {
				return
			}
		}
	}
}
