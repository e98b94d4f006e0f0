package excel

import (
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// The types of the BIFF8 records that matter here, under their names in [MS-XLS].
const (
	recordFormula    = 0x0006
	recordEOF        = 0x000A
	recordDate1904   = 0x0022
	recordFilePass   = 0x002F
	recordContinue   = 0x003C
	recordBoundSheet = 0x0085
	recordMulRK      = 0x00BD
	recordRString    = 0x00D6
	recordXF         = 0x00E0
	recordMergeCells = 0x00E5
	recordSST        = 0x00FC
	recordLabelSST   = 0x00FD
	recordNumber     = 0x0203
	recordLabel      = 0x0204
	recordBoolErr    = 0x0205
	recordString     = 0x0207
	recordArray      = 0x0221
	recordTable      = 0x0236
	recordRK         = 0x027E
	recordFormat     = 0x041E
	recordShrFmla    = 0x04BC
	recordBOF        = 0x0809
)

// records walks a BIFF stream, in which each record is a type and a length of 16 bits
// each, and a body. A long body goes on in Continue records. The first error sticks,
// and fields read as zero from then on.
type records struct {
	// rest follows the current record, of which body is the unread part.
	rest, body []byte
	kind       int
	err        error
}

var errShortRecord = errors.New("a record is shorter than its fields")

func (r *records) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// next moves to the next record. There must be one, since a record marks every end.
func (r *records) next() bool {
	const header = 4
	if len(r.rest) < header || len(r.rest) < header+int(binary.LittleEndian.Uint16(r.rest[2:])) {
		r.fail(io.ErrUnexpectedEOF)
	}
	if r.err != nil {
		return false
	}
	end := header + int(binary.LittleEndian.Uint16(r.rest[2:]))
	r.kind, r.body, r.rest = int(binary.LittleEndian.Uint16(r.rest)), r.rest[header:end], r.rest[end:]
	return true
}

// more reports whether any of the body is left, moving on to a Continue record if need be.
func (r *records) more() bool {
	for r.err == nil && len(r.body) == 0 && len(r.rest) >= 2 && binary.LittleEndian.Uint16(r.rest) == recordContinue {
		r.next()
	}
	return r.err == nil && len(r.body) > 0
}

// field reads a little-endian number of some bytes.
func (r *records) field(size int) (n uint64) {
	for i := range size {
		if len(r.body) == 0 && !r.more() {
			r.fail(errShortRecord)
			return 0
		}
		n, r.body = n|uint64(r.body[0])<<(8*i), r.body[1:]
	}
	return n
}

func (r *records) int(size int) int { return int(r.field(size)) }

func (r *records) skip(size uint64) {
	for size > 0 && r.more() {
		n := min(size, uint64(len(r.body)))
		r.body, size = r.body[n:], size-n
	}
	if size > 0 {
		r.fail(errShortRecord)
	}
}

// appendString reads a string whose length in UTF-16 units takes lengthSize bytes. Its
// units are one byte or two, and each Continue record within them says which anew.
func (r *records) appendString(dst []byte, lengthSize int) []byte {
	const wide, phonetic, rich = 1, 4, 8
	length := r.int(lengthSize)
	if length == 0 && !r.more() { // Some writers give an empty string no flags.
		return dst
	}
	flags := r.int(1)
	var trailing uint64
	if flags&rich != 0 {
		trailing = 4 * r.field(2)
	}
	if flags&phonetic != 0 {
		trailing += r.field(4)
	}
	var high rune
	paired := true
	for ; length > 0 && r.err == nil; length-- {
		for len(r.body) == 0 && r.err == nil {
			flags = r.int(1)
		}
		switch unit := rune(r.field(1 + flags&wide)); {
		case high != 0:
			both := utf16.DecodeRune(high, unit)
			dst, high, paired = utf8.AppendRune(dst, both), 0, paired && both != utf8.RuneError
		case utf16.IsSurrogate(unit):
			high = unit
		default:
			dst = utf8.AppendRune(dst, unit)
		}
	}
	if high != 0 || !paired {
		r.fail(errors.New("a string has half of a UTF-16 character"))
	}
	r.skip(trailing)
	return dst
}
