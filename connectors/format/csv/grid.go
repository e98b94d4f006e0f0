package csv

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream"
)

// grid is the rows of a chunk with exactly one field for each column. Field n, counted
// row by row, lies between bounds[n] and bounds[n+1], both of which are left out.
type grid struct {
	data   []byte
	bounds []int32
	rows   int
	// origins holds where each row starts in the chunk, if data is a tidied copy.
	origins []int32
	irregularRows
}

// irregularRows counts the rows that were not as the header promised.
type irregularRows struct {
	blank, short, long int64
	firstShort         int64 // its line
}

func (o *irregularRows) add(later irregularRows) {
	if o.short == 0 {
		o.firstShort = later.firstShort
	}
	o.blank, o.short, o.long = o.blank+later.blank, o.short+later.short, o.long+later.long
}

// gridBuilder makes grids, reusing its memory.
type gridBuilder struct {
	*table
	chunk
	grid
	marked, tidied []int32
	copied         []byte // from the pool
}

func (g *gridBuilder) lineAt(at int) int64 {
	return g.line + int64(bytes.Count(g.chunk.data[:at], []byte{g.lineEnd}))
}

func (g *gridBuilder) placeOfRow(row int) string {
	if g.origins != nil {
		return place(g.info.Name, g.lineAt(int(g.origins[row])))
	}
	return place(g.info.Name, g.lineAt(int(g.bounds[row*len(g.info.Fields)])+1))
}

// makeGrid lays out the chunk. If a row is refused, the grid holds those before it.
func (g *gridBuilder) makeGrid() error {
	g.grid = grid{}
	fields := 0
	for i := range g.marks {
		fields += bits.OnesCount64(g.marks[i].ends)
	}
	if fields > g.chunk.rows*g.headerWidth+2*stream.MiB { // Only one huge row has so many to spare, and listing them would take four times its size.
		return g.longRow(len(g.chunk.data)-1, fields)
	}
	g.marked = slices.Grow(g.marked[:0], fields+1+spareEnds)[:fields+1+spareEnds]
	listEnds(g.marks, g.marked)
	g.marked = g.marked[:fields+1]
	if err := g.checkQuotes(); err != nil {
		return err
	}
	if g.regular() {
		g.grid = grid{data: g.chunk.data, bounds: g.marked, rows: g.chunk.rows}
	} else if err := g.tidy(); err != nil {
		return err
	}
	return g.checkEncoding()
}

// spareEnds is how far past its last end listEnds may write.
const spareEnds = 12

// listEndsPortable writes -1 and then the place of each field's end. It writes eight at a time,
// whether or not so many are left, since a branch for each would seldom be predicted.
func listEndsPortable(marked []marks, out []int32) {
	out[0] = -1
	n := 1
	for i := range marked {
		ends, base := marked[i].ends, int32(i*blockSize)
		next := n + bits.OnesCount64(ends)
		for ; n < next; n += 8 {
			to := (*[8]int32)(out[n:])
			for k := range to {
				to[k] = base + int32(bits.TrailingZeros64(ends))
				ends &= ends - 1
			}
		}
		n = next
	}
}

// regular reports whether every row of the chunk is whole and can hold a value.
func (g *gridBuilder) regular() bool {
	width := len(g.info.Fields)
	if len(g.marked)-1 != g.chunk.rows*width || g.comment != nil || g.rewritten() {
		return false
	}
	for at := 0; at+width < len(g.marked); at += width {
		from, to := g.marked[at]+1, g.marked[at+width]
		if g.chunk.data[to] != g.lineEnd || width > 1 && int(to-from) <= width && g.blankRow(g.chunk.data[from:to]) {
			return false
		}
	}
	return true
}

// blankRow reports whether a row has nothing but separators, or nothing but spaces.
func (d *dialect) blankRow(row []byte) bool {
	row = bytes.TrimSuffix(row, []byte{'\r'})
	return bytes.Count(row, []byte{d.separator}) == len(row) || onlySpaces(row)
}

// noValue reports whether the fields between some ends are all empty.
func (g *gridBuilder) noValue(ends []int32) bool {
	if !g.rewritten() {
		return g.blankRow(g.chunk.data[ends[0]+1 : ends[len(ends)-1]])
	}
	for i := range ends[1:] {
		if field := g.bare(g.chunk.data, int(ends[i])+1, int(ends[i+1])); len(field) > 0 && (len(ends) > 2 || !onlySpaces(field)) {
			return false
		}
	}
	return true
}

func onlySpaces(text []byte) bool { return bytes.Count(text, []byte{' '}) == len(text) }

// eachRow calls use with the bounds of the fields of each row in the chunk, until it fails.
func (g *gridBuilder) eachRow(use func(ends []int32) error) (err error) {
	data, lineEnd := g.chunk.data, g.lineEnd
	for rest := g.marked; len(rest) > 1 && err == nil; {
		fields := 1
		for data[rest[fields]] != lineEnd {
			fields++
		}
		err, rest = use(rest[:fields+1]), rest[fields:]
	}
	return err
}

// tidy copies the chunk without its comments and blank rows, with short rows filled, and
// with every field in plain syntax.
func (g *gridBuilder) tidy() error {
	data, width := g.chunk.data, len(g.info.Fields)
	room := len(data) + g.chunk.rows*width
	if g.escape != 0 {
		room += 2*len(g.marked) + bytes.Count(data, []byte{g.quote})
	}
	g.copied = g.env.Pool.Reallocate(room, g.copied[:0])
	out, bounds, origins := g.copied[:0], append(g.tidied[:0], -1), make([]int32, 0, g.chunk.rows)
	err := g.eachRow(func(ends []int32) error {
		from := int(ends[0]) + 1
		if row := data[from:ends[len(ends)-1]]; g.comment != nil && bytes.HasPrefix(row, g.comment) || g.repeatsHeading(row) {
			return nil
		}
		if g.boxed && len(ends) > 2 && g.noValue(ends[:2]) {
			ends = ends[1:]
		}
		fields := len(ends) - 1
		switch blank := width > 1 && g.noValue(ends); {
		case blank && (fields < width || !g.env.KeepEmptyRows && !g.escapesAll()):
			g.blank++
			return nil
		case blank && !g.escapesAll():
			fields = 0 // Its NULLs are filled in below.
		default:
			if err := g.checkWidth(ends); err != nil {
				return err
			}
		}
		kept := min(fields, width)
		if g.rewritten() {
			for i := range kept {
				out = g.appendPlain(out, g.bare(data, int(ends[i])+1, int(ends[i+1])))
				bounds, out = append(bounds, int32(len(out))), append(out, g.separator)
			}
		} else if kept > 0 {
			shift := int32(len(out) - from)
			for _, end := range ends[1:kept] {
				bounds = append(bounds, end+shift)
			}
			if out = append(out, data[from:ends[kept]]...); fields < width {
				out = bytes.TrimSuffix(out, []byte{'\r'})
			}
			bounds, out = append(bounds, int32(len(out))), append(out, g.separator)
		}
		for range width - kept {
			bounds, out = append(bounds, int32(len(out))), append(out, g.separator)
		}
		origins = append(origins, int32(from))
		return nil
	})
	g.tidied = bounds
	g.grid = grid{data: out, bounds: bounds, rows: len(origins), origins: origins, irregularRows: g.irregularRows}
	return err
}

// checkWidth refuses or counts a row with the wrong number of fields.
func (g *gridBuilder) checkWidth(ends []int32) error {
	fields, width, from := len(ends)-1, len(g.info.Fields), int(ends[0])+1
	switch {
	case fields < width && g.unended:
		return &stream.ConnectorError{
			Place: place(g.info.Name, g.lineAt(from)),
			Cause: fmt.Sprintf("the last row has %d of %d fields and no line end, so the file looks cut short", fields, width),
			Fix:   "check that whatever wrote or copied it finished",
		}
	case fields < width:
		if g.short++; g.short == 1 {
			g.firstShort = g.lineAt(from)
		}
	case fields == width, fields <= g.headerWidth && g.noValue(ends[width:]):
	case g.options.TruncateRaggedLines:
		g.long++
	default:
		return g.longRow(from, fields)
	}
	return nil
}

func (g *gridBuilder) longRow(at, fields int) error {
	fault := stream.Fault{Problem: fmt.Sprintf("the row has %d fields, but the table has %d columns", fields, len(g.info.Fields))}
	return fault.ConnectorError(place(g.info.Name, g.lineAt(at)), "quote the values that hold a separator, or set the option separator, skip_rows or truncate_ragged_lines")
}

// checkEncoding decodes just the bytes that are not ASCII.
func (g *gridBuilder) checkEncoding() error {
	next := 0
	for i := range g.marks {
		for high := g.marks[i].high; high != 0; high &= high - 1 {
			at := i*blockSize + bits.TrailingZeros64(high)
			if at < next {
				continue
			}
			r, size := utf8.DecodeRune(g.chunk.data[at:])
			if next = at + size; r == utf8.RuneError && size == 1 {
				return notInEncoding(place(g.info.Name, g.lineAt(at)), "UTF-8")
			}
		}
	}
	return nil
}
