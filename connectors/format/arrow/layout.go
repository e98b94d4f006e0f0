package arrow

import (
	"errors"
	"math/bits"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors/format/records"
)

var errLayout = errors.New("a record batch does not fit the schema")

// The codecs of a record batch.
const (
	uncompressed = iota - 1
	lz4Frames
	zstdFrames
)

// layout is where the arrays of one record batch lie in its body. Nothing of the
// body has been read yet.
type layout struct {
	rows, codec int
	arrays      []records.Array // of the columns that were asked for
	spans       []span          // of those arrays' buffers
	counts      []nullCount
}

// span is the place of one buffer in a body.
type span struct {
	buffer       *records.Buffer
	offset, size int
	// scattered says that rows may point into the buffer in any order.
	scattered bool
}

// nullCount is how many NULLs the metadata says that an array has.
type nullCount struct {
	array *records.Array
	nulls int
}

// layoutParser takes nodes and buffers off their lists, in the order of a walk through the schema.
type layoutParser struct {
	layout
	message                  *message
	nodes, buffers, variadic []byte
	dictionaries             map[int]*dictionary
	end                      int // of the last buffer in the body
}

// parseLayout reads a record batch's metadata. slots gives the place in arrays of each
// column, or -1 for one that is only checked.
func parseLayout(m *message, batch object, columns []*field, slots []int, dictionaries map[int]*dictionary) (*layout, error) {
	p := &layoutParser{
		layout:  layout{rows: batch.number(0, 8, 0), codec: uncompressed},
		message: m, dictionaries: dictionaries,
		nodes: batch.packed(1, nodeSize), buffers: batch.packed(2, spanSize), variadic: batch.packed(4, 8),
	}
	if compression := batch.child(3); compression.at != 0 {
		p.codec = compression.number(0, 1, lz4Frames)
		if p.codec != lz4Frames && p.codec != zstdFrames || compression.number(1, 1, 0) != 0 {
			return nil, errors.New("a record batch is compressed in an unknown way")
		}
	}
	if batch.finish() != nil || batch.at == 0 || p.rows < 0 {
		return nil, errMetadata
	}
	wanted := 0
	for _, slot := range slots {
		wanted = max(wanted, slot+1)
	}
	p.arrays = make([]records.Array, wanted)
	for i, column := range columns {
		var a *records.Array
		if slots[i] >= 0 {
			a = &p.arrays[slots[i]]
		}
		if len(p.nodes) == 0 || word(p.nodes, 0) != p.rows || !p.array(column, a) {
			return nil, errLayout
		}
	}
	// A body that is longer than its buffers may have swallowed the next message.
	if len(p.nodes)+len(p.buffers)+len(p.variadic) != 0 || m.body.size-p.end > mostPadding {
		return nil, errLayout
	}
	return &p.layout, nil
}

// array takes the metadata of a field, for a, which is nil if the field is not wanted.
func (p *layoutParser) array(f *field, a *records.Array) bool {
	if len(p.nodes) == 0 {
		return false
	}
	rows, nulls := word(p.nodes, 0), word(p.nodes, 1)
	p.nodes = p.nodes[nodeSize:]
	bitmap, fixed, variadic := p.buffersOf(f.typ)
	if rows < 0 || nulls < -1 || nulls > rows || variadic < 0 || variadic > len(p.buffers)/spanSize {
		return false
	}
	var valid *records.Buffer
	if a != nil {
		*a = records.Array{Len: rows, Buffers: make([]records.Buffer, fixed+variadic), Children: make([]records.Array, len(f.children))}
		if f.values != nil {
			a.Dictionary = &p.dictionaries[f.id].Dictionary
		}
		if valid = &a.Valid; bitmap {
			p.counts = append(p.counts, nullCount{a, nulls})
		}
	}
	ok := !bitmap || p.buffer(valid, false)
	for i := 0; ok && i < fixed+variadic; i++ {
		var b *records.Buffer
		if a != nil {
			b = &a.Buffers[i]
		}
		ok = p.buffer(b, i >= fixed)
	}
	for i := 0; ok && i < len(f.children); i++ {
		var child *records.Array
		if a != nil {
			child = &a.Children[i]
		}
		ok = p.array(f.children[i], child)
	}
	return ok
}

// buffersOf returns whether the next array has a validity bitmap, how many other
// buffers its type has, and how many more it has of its own.
func (p *layoutParser) buffersOf(t arrow.DataType) (bitmap bool, fixed, variadic int) {
	switch t.ID() {
	case arrow.NULL, arrow.RUN_END_ENCODED:
		return false, 0, 0
	case arrow.STRUCT, arrow.FIXED_SIZE_LIST:
		return true, 0, 0
	case arrow.SPARSE_UNION:
		return p.message.version == version4, 1, 0
	case arrow.DENSE_UNION:
		return p.message.version == version4, 2, 0
	case arrow.STRING, arrow.LARGE_STRING, arrow.BINARY, arrow.LARGE_BINARY, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		return true, 2, 0
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		if len(p.variadic) == 0 {
			return true, 1, -1
		}
		variadic, p.variadic = word(p.variadic, 0), p.variadic[8:]
	}
	return true, 1, variadic
}

func (p *layoutParser) buffer(b *records.Buffer, scattered bool) bool {
	if len(p.buffers) == 0 {
		return false
	}
	offset, size := word(p.buffers, 0), word(p.buffers, 1)
	p.buffers = p.buffers[spanSize:]
	if size == 0 {
		return true
	}
	if offset < 0 || size < 0 || offset > p.message.body.size-size {
		return false
	}
	p.end = max(p.end, offset+size)
	if b != nil {
		p.spans = append(p.spans, span{b, offset, size, scattered})
	}
	return true
}

// checkNulls compares each bitmap, once it can be read, with the count in the metadata.
func (l *layout) checkNulls() error {
	for _, count := range l.counts {
		nulls, err := countNulls(count.array)
		if err != nil {
			return err
		}
		if count.nulls >= 0 && nulls != count.nulls {
			return errors.New("an array has another number of NULLs than its metadata says")
		}
	}
	return nil
}

func countNulls(a *records.Array) (int, error) {
	if a.Valid.Size == 0 {
		return 0, nil
	}
	const step = 8 * leastWindow
	nulls := a.Len
	for row := 0; row < a.Len; row += step {
		rows := min(step, a.Len-row)
		if a.Valid.Size < (row+rows+7)/8 {
			return 0, errLayout
		}
		set, err := a.Valid.At(row/8, (rows+7)/8)
		if err != nil {
			return 0, err
		}
		for _, b := range set {
			nulls -= bits.OnesCount8(b &^ (0xFF << min(8, rows)))
			rows -= 8
		}
	}
	return nulls, nil
}
