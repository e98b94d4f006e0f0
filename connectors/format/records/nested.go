package records

import (
	"errors"

	"github.com/rowdiff/rowdiff/stream/value"
)

var (
	errMember = errors.New("has a union value that is none of its members")
	errEntry  = errors.New("has a map entry that is NULL")
)

// appendNested appends a cell of any type in the nested encoding, and stops once dst is longer than room.
func (c *Converter) appendNested(dst []byte, at cell, room int) ([]byte, error) {
	if len(dst) > room {
		return dst, overflow(len(dst) - room)
	}
	null, err := at.resolve()
	if null || err != nil {
		return append(dst, byte(value.Null)), err
	}
	s := at.shape
	switch s.layout {
	case fixedList, offsetList, viewList:
		return c.appendList(dst, at, room)
	case sparseUnion, denseUnion:
		return c.appendUnion(dst, at, room)
	case structure:
		dst, mark := value.BeginNested(dst, value.Struct)
		for i := range s.children {
			dst = value.AppendFieldName(dst, s.typ.Fields[i].Name)
			if dst, err = c.appendNested(dst, at.child(i, at.index()), room); err != nil {
				return dst, err
			}
		}
		return value.EndNested(dst, mark), nil
	}
	b, err := c.scalar(at, room-len(dst))
	if err != nil {
		return dst, err
	}
	var v value.Value
	v.Load(&s.typ, b)
	return value.AppendNested(dst, &v), nil
}

func (c *Converter) appendList(dst []byte, at cell, room int) ([]byte, error) {
	start, size, err := at.span()
	if err != nil {
		return dst, err
	}
	if size > room-len(dst) { // Each element takes a byte or more.
		return dst, overflow(size - room + len(dst))
	}
	kind := at.shape.typ.Kind
	dst, mark := value.BeginNested(dst, kind)
	for row := start; row < start+size; row++ {
		if kind == value.Map {
			dst, err = c.appendEntry(dst, at.child(0, row), room)
		} else {
			dst, err = c.appendNested(dst, at.child(0, row), room)
		}
		if err != nil {
			return dst, err
		}
	}
	return value.EndNested(dst, mark), nil
}

func (c *Converter) appendEntry(dst []byte, entry cell, room int) ([]byte, error) {
	null, err := entry.resolve()
	if err == nil && null {
		err = errEntry
	}
	for i := 0; i < 2 && err == nil; i++ {
		dst, err = c.appendNested(dst, entry.child(i, entry.index()), room)
	}
	return dst, err
}

// appendUnion writes a struct of the one member, or NULL if that is NULL, since a
// union has no other way to be.
func (c *Converter) appendUnion(dst []byte, at cell, room int) ([]byte, error) {
	s, a := at.shape, at.array
	code, err := a.Buffers[0].integer(at.index(), 1, true)
	if err != nil {
		return dst, err
	}
	if code >= len(s.members) || s.members[code] < 0 {
		return dst, errMember
	}
	member := at.child(s.members[code], at.index())
	if s.layout == denseUnion {
		if member.row, err = a.Buffers[1].integer(at.index(), 4, false); err != nil {
			return dst, err
		}
		if member.row < 0 || member.row >= member.array.Len {
			return dst, errOffset
		}
	}
	before := len(dst)
	dst, mark := value.BeginNested(dst, value.Struct)
	dst = value.AppendFieldName(dst, s.typ.Fields[s.members[code]].Name)
	named := len(dst)
	if dst, err = c.appendNested(dst, member, room); err != nil {
		return dst, err
	}
	if value.Kind(dst[named]) == value.Null {
		return append(dst[:before], byte(value.Null)), nil
	}
	return value.EndNested(dst, mark), nil
}
