package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pageHeader is format.PageHeader with a checksum that can be told from none.
type pageHeader struct {
	Type       format.PageType                          `thrift:"1,required"`
	Size       int32                                    `thrift:"2,required"`
	Stored     int32                                    `thrift:"3,required"`
	Checksum   thrift.Null[int32]                       `thrift:"4,optional"`
	V1         thrift.Null[format.DataPageHeader]       `thrift:"5,optional"`
	Dictionary thrift.Null[format.DictionaryPageHeader] `thrift:"7,optional"`
	V2         thrift.Null[format.DataPageHeaderV2]     `thrift:"8,optional"`
}

// position is a place between two pages of a leaf.
type position struct {
	group       int
	offset, end int64
	entries     int64 // left in the chunk; 0 at its end, and after the last row group
}

// chunkStart returns the position of a leaf's first page in a row group.
func (t *table) chunkStart(l *leaf, group int) position {
	if group == len(t.groups) {
		return position{group: group}
	}
	c := &t.groups[group].Chunks[l.index].Pages
	return position{group: group, offset: c.start(), end: c.start() + c.Size, entries: c.Entries}
}

// loader reads pages. What it returns depends only on the position, so any loader can
// serve any leaf, though only one at a time.
type loader struct {
	table        *table
	decompressor decompressor
}

func newLoader(t *table) *loader {
	return &loader{table: t, decompressor: decompressor{pool: t.env.Pool}}
}

// load returns the next page that has entries, with the dictionary before it if there is one.
func (r *loader) load(l *leaf, at position, memory *account) (page, error) {
	p := page{memory: lease{account: memory}, next: at}
	err := r.fill(&p, l)
	if err != nil {
		p.release()
	}
	return p, err
}

func (r *loader) fill(p *page, l *leaf) (err error) {
	defer survive(&err)
	c, err := r.readableChunk(l, p.next.group)
	if err != nil {
		return err
	}
	for p.entries == 0 {
		first := p.next.offset == c.start()
		var h pageHeader
		headerSize, err := r.readHeader(&h, &p.memory, &p.next)
		if err != nil {
			return err
		}
		if first && h.Type == format.DictionaryPage {
			p.next.end += headerSize // Early parquet-mr left this header out of the chunk's size.
		}
		levels, body, err := r.readBody(&h, c.Codec, &p.memory, &p.next)
		switch {
		case err != nil:
		case h.Type == format.DictionaryPage && h.Dictionary.Valid && first:
			p.dictionary, err = newDictionary(l, &p.memory, &h.Dictionary.V, body)
		case h.Type == format.DataPage && h.V1.Valid:
			err = p.decodeV1(l, &h.V1.V, body)
		case h.Type == format.DataPageV2 && h.V2.Valid:
			err = p.decodeV2(l, &h.V2.V, levels, body)
		case h.Type != format.IndexPage:
			err = fmt.Errorf("a page of type %d is out of place", h.Type)
		}
		if err != nil {
			return err
		}
		p.memory.keep(p.valid, p.definitions, p.repetitions, p.values, p.indexes.data)
	}
	p.next.entries -= int64(p.entries)
	return nil
}

// readableChunk refuses what cannot be read only now, so that such a column can be ignored.
func (r *loader) readableChunk(l *leaf, group int) (*chunkPages, error) {
	c := &r.table.groups[group].Chunks[l.index]
	switch {
	case c.Crypto.Valid:
		return nil, r.table.refuse(fmt.Sprintf("column %q is encrypted", l.column), "ignore the column, or export it again without encryption")
	case c.Pages.Codec == format.LZO:
		return nil, r.table.refuse("is compressed with LZO, which is not supported", "export it again with another compression")
	}
	return &c.Pages, nil
}

// readHeader reads more and more, since a header has no length and its statistics can be long.
func (r *loader) readHeader(h *pageHeader, memory *lease, at *position) (int64, error) {
	room := at.end - at.offset
	if room <= 0 {
		return 0, errors.New("its pages have fewer values than the footer claims")
	}
	for want := int64(256); ; want *= 8 {
		raw, err := memory.allocate(min(want, room))
		if err != nil {
			return 0, err
		}
		if err := r.table.readAt(raw, at.offset); err != nil {
			return 0, err
		}
		shape := outline{rest: raw}
		if err = shape.fields(0); err == nil {
			err = decodeThrift(raw, h)
		}
		memory.keep()
		if err == nil {
			size := int64(len(raw) - len(shape.rest))
			at.offset += size
			return size, nil
		}
		if !errors.Is(err, errThriftShort) || want >= room {
			return 0, fmt.Errorf("a page header is damaged: %w", err)
		}
	}
}

// readBody returns a page decompressed. Only a version 2 page has its levels apart.
func (r *loader) readBody(h *pageHeader, codec format.CompressionCodec, memory *lease, at *position) (levels, body []byte, err error) {
	var apart int64
	if v2 := &h.V2.V; h.Type == format.DataPageV2 {
		apart = int64(uint32(v2.RepetitionLevelsByteLength)) + int64(uint32(v2.DefinitionLevelsByteLength))
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	if int64(h.Stored) > at.end-at.offset || int64(min(h.Size, h.Stored)) < apart {
		return nil, nil, errors.New("a page header has impossible sizes")
	}
	stored, err := memory.allocate(int64(h.Stored))
	if err != nil {
		return nil, nil, err
	}
	if err := r.table.readAt(stored, at.offset); err != nil {
		return nil, nil, err
	}
	at.offset += int64(h.Stored)
	if h.Checksum.Valid && crc32.ChecksumIEEE(stored) != uint32(h.Checksum.V) {
		return nil, nil, errors.New("a page fails its checksum")
	}
	switch {
	case int64(h.Size) == apart:
		return stored[:apart], stored[apart:apart], nil
	case codec == format.Uncompressed && h.Size != h.Stored:
		return nil, nil, fmt.Errorf("a page is damaged: %w", errPageSize)
	case codec == format.Uncompressed:
		return stored[:apart], stored[apart:], nil
	}
	whole, err := memory.allocate(int64(h.Size))
	if err != nil {
		return nil, nil, err
	}
	copy(whole, stored[:apart])
	err = r.decompressor.expand(codec, whole[apart:], stored[apart:])
	memory.keep(whole)
	return whole[:apart], whole[apart:], err
}
