package arrow

import (
	"encoding/binary"
	"errors"
)

var errMetadata = errors.New("its metadata is damaged")

// flatbuffer reads the encoding of Arrow's metadata. A read that is out of bounds
// yields zeros and sets bad, so that one check can follow many reads.
type flatbuffer struct {
	data    []byte
	bad     bool
	reached int // the end of the last byte that was read
}

func (f *flatbuffer) bytes(at, size int) []byte {
	if at < 0 || size < 0 || at > len(f.data)-size {
		f.bad = true
		return nil
	}
	f.reached = max(f.reached, at+size)
	return f.data[at : at+size]
}

// integer reads a signed integer of 1, 2, 4 or 8 bytes.
func (f *flatbuffer) integer(at, size int) int {
	var cell [8]byte
	copy(cell[8-size:], f.bytes(at, size))
	return int(int64(binary.LittleEndian.Uint64(cell[:])) >> (64 - 8*size))
}

// follow returns where the reference at a position points, which is always forward.
func (f *flatbuffer) follow(at int) int {
	distance := f.integer(at, 4)
	f.bad = f.bad || distance < 4
	return at + distance
}

func (f *flatbuffer) root() object { return object{f, f.follow(0)} }

// finish reports whether all that was read was sound. A length that has grown by
// just the size of some messages would hide them, so none may begin in the rest.
func (f *flatbuffer) finish() error {
	for at := (f.reached + 3) &^ 3; at+4 <= len(f.data); at += 4 {
		f.bad = f.bad || binary.LittleEndian.Uint32(f.data[at:]) == continuation
	}
	if f.bad {
		return errMetadata
	}
	return nil
}

// object is a flatbuffer table, whose fields are numbered in the order of their
// declaration. One at 0 is absent, and so are all its fields.
type object struct {
	*flatbuffer
	at int
}

// field returns the position of a field, or 0 if it is absent.
func (o object) field(number int) int {
	if o.at == 0 {
		return 0
	}
	vtable := o.at - o.integer(o.at, 4)
	size := int(uint16(o.integer(vtable, 2)))
	o.bad = o.bad || size < 4 || len(o.bytes(vtable, size)) == 0
	if slot := 4 + 2*number; slot+2 <= size {
		if offset := int(uint16(o.integer(vtable+slot, 2))); offset != 0 {
			return o.at + offset
		}
	}
	return 0
}

func (o object) number(field, size, absent int) int {
	if at := o.field(field); at != 0 {
		return o.integer(at, size)
	}
	return absent
}

func (o object) child(field int) object {
	if at := o.field(field); at != 0 {
		return object{o.flatbuffer, o.follow(at)}
	}
	return object{o.flatbuffer, 0}
}

// vector returns the position and length of a vector whose elements have the given size.
func (o object) vector(field, size int) (at, length int) {
	if at = o.child(field).at; at == 0 {
		return 0, 0
	}
	return at + 4, len(o.bytes(at+4, o.integer(at, 4)*size)) / size
}

// packed returns the bytes of a string, or of a vector of numbers or structs.
func (o object) packed(field, size int) []byte {
	at, length := o.vector(field, size)
	return o.bytes(at, length*size)
}

// word returns one of the 8-byte integers in a packed vector.
func word(b []byte, index int) int { return int(int64(binary.LittleEndian.Uint64(b[8*index:]))) }
