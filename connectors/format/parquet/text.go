package parquet

import (
	"encoding/binary"

	"github.com/rowdiff/rowdiff/stream"
)

// fillText decodes a Text or Binary leaf until out has the rows or reaches the limit in
// bytes. It also stops where a chunk gives up its dictionary.
func fillText(c *cursor, out *pending, rows, limit int) error {
	for out.parts.Rows < rows && (out.dictionary != nil || len(out.parts.Values) < limit) {
		if err := c.ready(); err != nil {
			return err
		}
		var d *dictionary
		if c.page.indexed {
			d = c.dictionary
		}
		if out.parts.Rows > 0 && d != out.dictionary {
			return nil
		}
		out.reserve(rows, d)
		n := min(rows-out.parts.Rows, c.page.entries-c.entry)
		var err error
		if d != nil {
			err = appendIndexes(c, &out.parts, n)
		} else {
			err = appendCells(c, out, n, limit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// markNulls copies the NULLs among the next n entries to the end of parts, and counts them.
func markNulls(c *cursor, parts *stream.Parts, n int) int {
	if c.page.valid == nil {
		return 0
	}
	nulls := copyZeros(parts.Valid, parts.Rows, c.page.valid, c.entry, n)
	parts.Nulls += nulls
	return nulls
}

func appendIndexes(c *cursor, parts *stream.Parts, n int) error {
	dst := stream.As[int32](parts.Values)[parts.Rows:][:n]
	indexes, nulls := dst, markNulls(c, parts, n)
	if nulls > 0 {
		indexes = c.scan.indexes[:n-nulls]
	}
	if err := c.readIndexes(indexes); err != nil {
		return err
	}
	if nulls > 0 {
		spread(dst, indexes, c.page.valid, c.entry)
	}
	parts.Rows += n
	c.entry += n
	return nil
}

// appendCells copies up to n entries, and at least one.
func appendCells(c *cursor, out *pending, n, limit int) error {
	p, parts := &c.page, &out.parts
	room := parts.Values[:min(limit, cap(parts.Values)-stream.Slack)]
	offsets := out.offsets()[parts.Rows:][:n+1]
	copied, rest := copyCells(room, offsets, p.values, p.valid, c.entry)
	markNulls(c, parts, copied)
	p.values, parts.Values = rest, parts.Values[:offsets[copied]]
	parts.Rows += copied
	c.entry += copied
	if copied == n {
		return nil
	}
	cell, err := c.readCell() // It needs more room, or is damaged.
	if err != nil {
		return err
	}
	out.add(cell)
	c.entry++
	return nil
}

// copyCells copies length-prefixed cells to dst from offsets[0] on, and fills in the other
// offsets. Rows whose bits are clear in valid, counted from the given one, get no cell. It
// stops at a cell that does not fit dst or src, both of which need the pool's slack.
func copyCells(dst []byte, offsets []int32, src, valid []byte, from int) (rows int, rest []byte) {
	used, at, ends := int(offsets[0]), 0, offsets[1:]
	for i := range ends {
		if valid == nil || isSet(valid, from+i) {
			in := (*[4 + 28]byte)(src[at : at+4+28])
			size := int(binary.LittleEndian.Uint32(in[:]))
			if uint(size) > uint(len(dst)-used) || size > len(src)-at-4 {
				return i, src[at:]
			}
			if size <= 28 {
				out := (*[28]byte)(dst[used : used+28])
				*(*[16]byte)(out[:]) = [16]byte(in[4:])
				*(*[16]byte)(out[12:]) = [16]byte(in[16:])
			} else {
				copy(dst[used:], src[at+4:][:size])
			}
			used, at = used+size, at+4+size
		}
		ends[i] = int32(used)
	}
	return len(ends), src[at:]
}
