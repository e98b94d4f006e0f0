package parquet

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// page is a data page, ready to be copied from. An entry is a value or a NULL, or in
// a nested leaf an empty list. The zero page has none.
type page struct {
	memory lease
	next   position
	// dictionary came before the first page of a chunk, until a cursor takes it over.
	dictionary *dictionary

	entries int
	// valid is for a leaf that is a column by itself, and is nil if no entry is NULL.
	valid []byte
	// A nested leaf has a byte of each level for each entry, or nil if it is always 0.
	definitions, repetitions []byte

	// The values not yet read are indexes if indexed is set, and else as decodeValues returns them.
	indexed bool
	indexes runs
	values  []byte
}

func (p *page) release() {
	p.memory.release()
	p.dictionary.release()
	*p = page{next: p.next}
}

func (p *page) moveTo(memory *account) error {
	if p.dictionary != nil {
		if err := p.dictionary.memory.moveTo(memory); err != nil {
			return err
		}
	}
	return p.memory.moveTo(memory)
}

func (p *page) setEntries(n int32) error {
	if n < 0 || int64(n) > p.next.entries {
		return errors.New("its pages have more values than the footer claims")
	}
	p.entries = int(n)
	return nil
}

func (p *page) decodeV1(l *leaf, h *format.DataPageHeader, body []byte) error {
	if err := p.setEntries(h.NumValues); err != nil || p.entries == 0 {
		return err
	}
	repetitions, body, err := p.cutLevels(body, h.RepetitionLevelEncoding, l.maxRepetition)
	if err != nil {
		return err
	}
	definitions, body, err := p.cutLevels(body, h.DefinitionLevelEncoding, l.maxDefinition)
	if err != nil {
		return err
	}
	values, err := p.decodeLevels(l, repetitions, definitions)
	if err != nil {
		return err
	}
	return p.decodeValues(l, h.Encoding, body, values)
}

func (p *page) decodeV2(l *leaf, h *format.DataPageHeaderV2, levels, body []byte) error {
	if err := p.setEntries(h.NumValues); err != nil || p.entries == 0 {
		return err
	}
	values, err := p.decodeLevels(l, levels[:h.RepetitionLevelsByteLength], levels[h.RepetitionLevelsByteLength:])
	if err != nil {
		return err
	}
	// Writers disagree on what to count in a nested leaf, and some count nothing.
	if nulls := p.entries - values; !l.nested && h.NumNulls > 0 && nulls != int(h.NumNulls) {
		return fmt.Errorf("a page has %d NULLs, and claims %d", nulls, h.NumNulls)
	}
	return p.decodeValues(l, h.Encoding, body, values)
}

// cutLevels splits one kind of levels, as runs, off the front of a version 1 page.
func (p *page) cutLevels(body []byte, encoding format.Encoding, highest uint8) (levels, rest []byte, err error) {
	switch {
	case highest == 0:
		return nil, body, nil
	case encoding == format.BitPacked:
		return p.cutOldLevels(body, bits.Len8(highest))
	case encoding == format.RLE:
		if levels, rest, ok := cutPrefixed(body); ok {
			return levels, rest, nil
		}
	}
	return nil, nil, errRuns
}

// cutOldLevels rewrites levels that are packed from the highest bit down as runs of one.
func (p *page) cutOldLevels(body []byte, width int) (levels, rest []byte, err error) {
	size := (int64(p.entries)*int64(width) + 7) / 8
	if size > int64(len(body)) {
		return nil, nil, errRuns
	}
	if levels, err = p.memory.allocate(2 * int64(p.entries)); err != nil {
		return nil, nil, err
	}
	for i := range p.entries {
		var level byte
		for bit := i * width; bit < (i+1)*width; bit++ {
			level = level<<1 | body[bit>>3]>>(7-bit&7)&1
		}
		levels[2*i], levels[2*i+1] = 1<<1, level
	}
	return levels, body[size:], nil
}

// decodeLevels returns how many of the entries are values.
func (p *page) decodeLevels(l *leaf, repetitions, definitions []byte) (values int, err error) {
	if l.maxDefinition == 0 || !l.nested && allOnes(definitions, p.entries) {
		return p.entries, nil
	}
	if !l.nested {
		if p.valid, err = p.memory.allocate((int64(p.entries) + 7) / 8); err != nil {
			return 0, err
		}
		nulls, err := (&runs{data: definitions, width: 1}).readBitmap(p.valid, p.entries)
		if nulls == 0 {
			p.valid = nil
		}
		return p.entries - nulls, err
	}
	if p.repetitions, err = p.levelBytes(repetitions, l.maxRepetition); err != nil {
		return 0, err
	}
	if p.definitions, err = p.levelBytes(definitions, l.maxDefinition); err != nil {
		return 0, err
	}
	for _, level := range p.definitions {
		if level == l.maxDefinition {
			values++
		}
	}
	return values, nil
}

func (p *page) levelBytes(data []byte, highest uint8) ([]byte, error) {
	if highest == 0 {
		return nil, nil
	}
	levels, err := p.memory.allocate(int64(p.entries))
	if err != nil {
		return nil, err
	}
	if err := (&runs{data: data, width: bits.Len8(highest)}).readLevels(levels); err != nil || slices.Max(levels) > highest {
		return nil, errRuns
	}
	return levels, nil
}

func (p *page) decodeValues(l *leaf, encoding format.Encoding, body []byte, n int) (err error) {
	p.indexed = encoding == format.RLEDictionary || encoding == plainDictionary
	switch {
	case n == 0 && encoding == format.Plain:
		return checkPadding(body)
	case n == 0:
	case !p.indexed:
		p.values, err = l.decodeValues(&p.memory, encoding, body, n)
	case len(body) == 0 || body[0] > 32:
		return errRuns
	default:
		p.indexes = runs{data: body[1:], width: int(body[0])}
	}
	return err
}
