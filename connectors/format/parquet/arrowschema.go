package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Slots and type codes from Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader = 2
	schemaFields  = 1
	fieldName     = 0
	fieldTypeCode = 2
	fieldType     = 3
	fieldChildren = 5

	arrowInt       = 2
	arrowTimestamp = 10
	arrowDuration  = 18
)

var errArrowSchema = errors.New("the Arrow schema in the footer is damaged")

// applyArrowSchema restores what Parquet's own types cannot say: time zones, durations
// and Polars' 128-bit integers. Arrow's reader is no help here: it refuses a whole schema
// for one type that it does not know, and allocates whatever lengths it finds.
func applyArrowSchema(metadata []keyValue, columns []*node, leaves []*leaf) error {
	for _, entry := range metadata {
		if entry.Key != "ARROW:schema" {
			continue
		}
		raw, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(entry.Value, "="))
		raw = bytes.TrimPrefix(raw, []byte{0xFF, 0xFF, 0xFF, 0xFF})
		if err != nil || len(raw) < 4 {
			return errArrowSchema
		}
		s := arrowSchema{data: raw[4:], leaves: leaves}
		s.applyByName(s.child(s.child(s.follow(0), messageHeader), schemaFields), columns)
		if s.damaged {
			return errArrowSchema
		}
	}
	return nil
}

// arrowSchema is a FlatBuffers message. Its parts are known by their offsets, and 0 is
// a part that is absent.
type arrowSchema struct {
	data    []byte
	leaves  []*leaf
	damaged bool
}

func (s *arrowSchema) bytes(at, size int64) []byte {
	if at < 0 || at+size > int64(len(s.data)) {
		s.damaged = true
		return nil
	}
	return s.data[at : at+size]
}

func (s *arrowSchema) number(at, size int64) int64 {
	var word [8]byte
	copy(word[:], s.bytes(at, size))
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (s *arrowSchema) follow(at int64) int64 { return at + s.number(at, 4) }

func (s *arrowSchema) slot(table, slot int64) int64 {
	if table == 0 {
		return 0
	}
	layout, entry := table-int64(int32(s.number(table, 4))), 4+2*slot
	if entry >= s.number(layout, 2) || s.number(layout+entry, 2) == 0 {
		return 0
	}
	return table + s.number(layout+entry, 2)
}

func (s *arrowSchema) scalar(table, slot, size, absent int64) int64 {
	if at := s.slot(table, slot); at != 0 {
		return s.number(at, size)
	}
	return absent
}

func (s *arrowSchema) child(table, slot int64) int64 {
	if at := s.slot(table, slot); at != 0 {
		return s.follow(at)
	}
	return 0
}

func (s *arrowSchema) text(table, slot int64) []byte {
	if at := s.child(table, slot); at != 0 {
		return s.bytes(at+4, s.number(at, 4))
	}
	return nil
}

func (s *arrowSchema) item(vector int64, i int) int64 {
	if vector == 0 || int64(i) >= s.number(vector, 4) {
		return 0
	}
	return s.follow(vector + 4 + 4*int64(i))
}

// applyByName passes over fields that have another name, since a tool that rewrites a
// file may copy the entry without bringing it up to date.
func (s *arrowSchema) applyByName(fields int64, nodes []*node) {
	for i, n := range nodes {
		if field := s.item(fields, i); string(s.text(field, fieldName)) == n.name {
			s.apply(field, n)
		}
	}
}

func (s *arrowSchema) apply(field int64, n *node) {
	children := s.child(field, fieldChildren)
	switch n.typ.Kind {
	case value.Struct:
		s.applyByName(children, n.children)
	case value.List:
		s.apply(s.item(children, 0), n.children[0])
	case value.Map:
		entry := s.child(s.item(children, 0), fieldChildren)
		s.apply(s.item(entry, 0), n.children[0])
		s.apply(s.item(entry, 1), n.children[1])
	default:
		s.applyToLeaf(s.scalar(field, fieldTypeCode, 1, 0), s.child(field, fieldType), s.leaves[n.firstLeaf])
	}
}

func (s *arrowSchema) applyToLeaf(code, details int64, l *leaf) {
	const longestZone = 256
	switch t := l.typ; {
	case code == arrowTimestamp && t.Kind == value.Timestamp:
		if zone := s.text(details, 1); len(zone) > 0 && len(zone) <= longestZone {
			t.Zone = string(zone)
		}
	case code == arrowDuration && t.Kind == value.Int && t.Bits == 64:
		unit := s.scalar(details, 0, 2, int64(value.Milli)) // Arrow numbers its units as package value does.
		s.damaged = s.damaged || unit > int64(value.Nano)
		*t = value.Type{Kind: value.Duration, Unit: value.Unit(unit)}
	case code == arrowInt && t.Kind == value.Binary && l.physical == format.FixedLenByteArray && l.size == 16:
		*t, l.special = value.Type{Kind: value.Decimal, Precision: 39}, storedUint128
		if signed := s.scalar(details, 1, 1, 0) != 0; signed {
			l.special = storedInt128
		}
	}
}
