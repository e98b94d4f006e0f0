//go:build full

package clickhouse

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

var (
	errMalformed = errors.New("the server sent a malformed block of rows")
	errOpaque    = errors.New("a column has a type that cannot be read")
)

const (
	// largestCount is more than any count in a block, and small enough to multiply by a width.
	largestCount = 1 << 36
	// nullMember is the member of a variant that is NULL.
	nullMember = 255
)

// block is the latest block of a result. Its buffers are used again for the next.
type block struct {
	decoder
	parts []*part
	rows  int
}

// decoder reads until its first failure, after which everything reads as empty.
type decoder struct {
	env *connectors.Env
	in  *bufio.Reader
	err error
	// used counts the bytes of this block, and held those of the buffers, which are charged to the pool.
	used, held int64
	label      []byte
}

func (b *block) decode(in *bufio.Reader) error {
	b.in, b.used, b.rows = in, 0, 0
	columns, rows := b.count(), b.count()
	first := len(b.parts) == 0
	if columns > value.MaxColumns || columns == 0 && rows > 0 || columns != 0 && !first && columns != len(b.parts) {
		b.fail(errMalformed)
	}
	for i := 0; i < columns && b.err == nil; i++ {
		name, declared := b.text(), b.text()
		if first {
			b.parts = append(b.parts, parseType(declared))
			b.parts[i].Name = name
		} else if was := b.parts[i]; declared != was.declared { // A server may wrap a type in one block and not in another.
			if b.parts[i] = parseType(declared); !b.parts[i].Type.Same(&was.Type) || b.parts[i].layout == unknown {
				b.fail(errMalformed)
			}
			b.parts[i].Name = was.Name
		}
		switch p := b.parts[i]; {
		case p.Name != name:
			b.fail(errMalformed)
		case p.layout == unknown:
			b.fail(errOpaque)
		case rows > 0:
			b.versions(p)
			b.load(p, rows)
		}
	}
	if b.err == nil {
		b.rows = rows
	}
	return b.err
}

func (d *decoder) release() {
	d.env.Pool.Charge(-d.held)
	d.held = 0
}

func (d *decoder) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) bounded(n uint64) int {
	if n > largestCount {
		d.fail(errMalformed)
	}
	if d.err != nil {
		return 0
	}
	return int(n)
}

func (d *decoder) count() int {
	if d.err != nil {
		return 0
	}
	n, err := binary.ReadUvarint(d.in)
	if err != nil {
		d.fail(err)
	}
	return d.bounded(n)
}

func (d *decoder) word() int {
	if d.label = d.read(d.label[:0], 8); d.err != nil {
		return 0
	}
	return d.bounded(binary.LittleEndian.Uint64(d.label))
}

func (d *decoder) text() string {
	d.label = d.read(d.label[:0], d.count())
	return string(d.label)
}

// extend lengthens a buffer, unless the block would then not fit in memory.
func (d *decoder) extend(buffer []byte, n int) []byte {
	if d.used += int64(n); d.used > d.env.Budget.Reader() {
		refusal := &stream.ConnectorError{}
		errors.As(d.env.Budget.CheckReader("", "a block of rows", d.used), &refusal)
		refusal.Fix = "write a query that ends with SETTINGS max_block_size = 100, or raise --memory-limit"
		d.fail(refusal)
	}
	if d.err != nil {
		return buffer
	}
	if before := cap(buffer); n > before-len(buffer) {
		buffer = slices.Grow(buffer, n)
		d.held += int64(cap(buffer) - before)
		d.env.Pool.Charge(int64(cap(buffer) - before))
	}
	return buffer[:len(buffer)+n]
}

func (d *decoder) read(buffer []byte, n int) []byte {
	start := len(buffer)
	buffer = d.extend(buffer, n)
	if _, err := io.ReadFull(d.in, buffer[start:]); err != nil {
		d.fail(err)
	}
	return buffer
}

// versions reads the words that come before a column's data, and accepts only the usual ones.
func (d *decoder) versions(p *part) {
	if p.layout == dictionary && d.word() != 1 || p.layout == variant && d.word() != 0 {
		d.fail(errMalformed)
	}
	for _, inner := range p.parts {
		d.versions(inner)
	}
}

// load reads the rows of a part, and checks whatever says where to look in another.
func (d *decoder) load(p *part, rows int) {
	if p.data, p.ends = p.data[:0], p.ends[:0]; rows == 0 || d.err != nil {
		return
	}
	switch p.layout {
	case fixed:
		p.data = d.read(p.data, rows*p.width)
	case varying:
		p.ends = d.extend(p.ends, 8*rows)
		for row := 0; row < rows && d.err == nil; row++ {
			p.data = d.read(p.data, d.count())
			binary.LittleEndian.PutUint64(p.ends[8*row:], uint64(len(p.data)))
		}
	case nullable:
		p.data = d.read(p.data, rows)
		d.load(p.parts[0], rows)
	case array:
		p.ends = d.read(p.ends, 8*rows)
		var elements int
		for row := 0; row < rows && d.err == nil; row++ {
			before := elements
			if elements = d.bounded(uint64(p.end(row))); elements < before {
				d.fail(errMalformed)
			}
		}
		d.load(p.parts[0], elements)
	case tuple:
		for _, field := range p.parts {
			d.load(field, rows)
		}
	case dictionary:
		d.loadDictionary(p, rows)
	case variant:
		d.loadVariant(p, rows)
	}
}

func (d *decoder) loadDictionary(p *part, rows int) {
	const shared, ownKeys = 1 << 8, 1 << 9
	flags := d.word()
	if flags&0xFF > 3 || flags&(shared|ownKeys) != ownKeys {
		d.fail(errMalformed)
	}
	entries := d.word()
	if d.load(p.parts[0], entries); d.word() != rows {
		d.fail(errMalformed)
	}
	p.width = 1 << (flags & 3)
	p.data = d.read(p.data, rows*p.width)
	for row := 0; row < rows && d.err == nil; row++ {
		if p.index(row) >= uint64(entries) {
			d.fail(errMalformed)
		}
	}
}

func (d *decoder) loadVariant(p *part, rows int) {
	p.data, p.ends = d.read(p.data, rows), d.extend(p.ends, 8*rows)
	var counts [nullMember + 1]int
	for row := 0; row < rows && d.err == nil; row++ {
		member := p.data[row]
		if member != nullMember && int(member) >= len(p.parts) {
			d.fail(errMalformed)
		}
		binary.LittleEndian.PutUint64(p.ends[8*row:], uint64(counts[member]))
		counts[member]++
	}
	for i, member := range p.parts {
		d.load(member, counts[i])
	}
}
