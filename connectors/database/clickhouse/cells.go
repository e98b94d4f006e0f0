//go:build full

package clickhouse

import (
	"encoding/binary"

	"github.com/rowdiff/rowdiff/stream/value"
)

func (p *part) end(row int) int { return int(binary.LittleEndian.Uint64(p.ends[8*row:])) }

func (p *part) span(row int) (start, end int) {
	if row > 0 {
		start = p.end(row - 1)
	}
	return start, p.end(row)
}

func (p *part) item(row int) []byte { return p.data[row*p.width:][:p.width] }

func (p *part) index(row int) uint64 {
	var word [8]byte
	copy(word[:], p.item(row))
	return binary.LittleEndian.Uint64(word[:])
}

// resolve returns the part that holds a row's value and the row there, or nil for NULL.
func (p *part) resolve(row int) (*part, int) {
	for {
		switch {
		case p.Type.Kind == value.Null, p.layout == variant && p.data[row] == nullMember, p.layout == nullable && p.data[row] != 0:
			return nil, 0
		case p.layout == dictionary:
			if row = int(p.index(row)); row == 0 && p.nullFirst {
				return nil, 0
			}
		case p.layout != nullable:
			return p, row
		}
		p = p.parts[0]
	}
}

// verbatim returns the cell of a resolved row, if the block has it as it is.
func (p *part) verbatim(row int) ([]byte, bool) {
	switch {
	case p.layout == varying:
		start, end := p.span(row)
		return p.data[start:end], true
	case p.layout == fixed && p.convert == nil:
		return p.item(row), true
	}
	return nil, false
}

// appendCell appends the cell of a resolved row.
func (p *part) appendCell(dst []byte, row int) []byte {
	if cell, ok := p.verbatim(row); ok {
		return append(dst, cell...)
	} else if p.layout == fixed {
		return p.convert(dst, p.item(row))
	}
	dst, mark := value.BeginNested(dst, p.Type.Kind)
	switch p.layout {
	case tuple:
		for _, field := range p.parts {
			dst = field.appendNested(value.AppendFieldName(dst, field.Name), row)
		}
	case variant:
		member := p.parts[p.data[row]]
		dst = member.appendNested(value.AppendFieldName(dst, member.Name), p.end(row))
	default:
		members := p.parts
		if p.Type.Kind == value.Map {
			members = members[0].parts
		}
		for at, end := p.span(row); at < end; at++ {
			for _, member := range members {
				dst = member.appendNested(dst, at)
			}
		}
	}
	return value.EndNested(dst, mark)
}

// appendNested appends any row as a member of a nested value.
func (p *part) appendNested(dst []byte, row int) []byte {
	var member value.Value
	if p, row = p.resolve(row); p != nil {
		if p.Type.Kind.Nested() {
			return p.appendCell(dst, row)
		}
		cell, ok := p.verbatim(row)
		if !ok {
			p.scratch = p.convert(p.scratch[:0], p.item(row))
			cell = p.scratch
		}
		member.Load(&p.Type, cell)
	}
	return value.AppendNested(dst, &member)
}
