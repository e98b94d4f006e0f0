package join

import "encoding/binary"

// An edit turns one packed row into another. It is the uvarint sizes of the start and of the
// end that the two share, and then the other's bytes between those. Most changed rows differ
// in a cell or two, so keeping the target as an edit nearly halves what is sorted and spilled.

func appendEdit(dst, from, to []byte) []byte {
	start := equalBytes(from, to)
	from, changed := from[start:], to[start:]
	for len(from) >= 8 && len(changed) >= 8 && [8]byte(from[len(from)-8:]) == [8]byte(changed[len(changed)-8:]) {
		from, changed = from[:len(from)-8], changed[:len(changed)-8]
	}
	end := len(to) - start - len(changed)
	return append(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(start)), uint64(end)), changed...)
}

// appendEdited appends the row that an edit makes of another.
func appendEdited(dst, from, edit []byte) []byte {
	start, at := uvarint(edit, 0)
	end, at := uvarint(edit, at)
	return append(append(append(dst, from[:start]...), edit[at:]...), from[len(from)-end:]...)
}
