package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pendingChunk is the pages of one leaf in the row group being built.
type pendingChunk struct {
	pages                         []pageSpan
	entries, expanded, compressed int
}

// pageSpan is where a page, with its header, lies in pageStore.data.
type pageSpan struct{ start, end int }

const pageSpanSize = 16

// pageStore holds the compressed pages of all leaves in one buffer, whose size
// therefore does not depend on which columns are large.
type pageStore struct {
	data  []byte
	pages int
	last  pageSpan

	plain, levels []byte
	header        writtenPageHeader
	headerBytes   bytes.Buffer
	encoder       *thrift.Encoder
}

type writtenPageHeader struct {
	Type       format.PageType `thrift:"1,required"`
	Expanded   int32           `thrift:"2,required"`
	Compressed int32           `thrift:"3,required"`
	Data       writtenDataPage `thrift:"5,required"`
}

type writtenDataPage struct {
	Entries     int32           `thrift:"1,required"`
	Values      format.Encoding `thrift:"2,required"`
	Definitions format.Encoding `thrift:"3,required"`
	Repetitions format.Encoding `thrift:"4,required"`
}

func newPageStore() *pageStore {
	p := new(pageStore)
	p.encoder = thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(&p.headerBytes))
	return p
}

func (p *pageStore) size() int { return len(p.data) + p.pages*pageSpanSize }

// add stores what a leaf has collected as a data page of version 1, which every reader knows.
func (p *pageStore) add(s *shredder) error {
	p.plain = p.plain[:0]
	if s.repetition > 0 {
		if err := p.addLevels(s.repetitions, s.repetition); err != nil {
			return err
		}
	}
	if err := p.addLevels(s.definitions, s.definition); err != nil {
		return err
	}
	p.plain = append(p.plain, s.values...)

	start := len(p.data)
	if need := s2.MaxEncodedLen(len(p.plain)); need > cap(p.data)-start {
		p.data = slices.Grow(p.data, max(need, start)) // In smaller steps it would leave several times its size as garbage.
	}
	compressed := len(s2.EncodeSnappy(p.data[start:cap(p.data)], p.plain))
	p.header = writtenPageHeader{
		Type: format.DataPage, Expanded: int32(len(p.plain)), Compressed: int32(compressed),
		Data: writtenDataPage{Entries: int32(len(s.definitions)), Values: format.Plain, Definitions: format.RLE, Repetitions: format.RLE},
	}
	p.headerBytes.Reset()
	if err := p.encoder.Encode(&p.header); err != nil {
		return err
	}
	p.data = slices.Insert(p.data[:start+compressed], start, p.headerBytes.Bytes()...)
	p.last = pageSpan{start, len(p.data)}
	p.repeat(s)
	return nil
}

// repeat gives a leaf the page that was added last.
func (p *pageStore) repeat(s *shredder) {
	p.pages++
	s.chunk.pages = append(s.chunk.pages, p.last)
	s.chunk.entries += len(s.definitions)
	s.chunk.expanded += p.headerBytes.Len() + len(p.plain)
	s.chunk.compressed += p.last.end - p.last.start
}

// samePage reports whether two leaves have collected what makes the same page.
func (s *shredder) samePage(other *shredder) bool {
	return s.definition == other.definition && s.repetition == other.repetition && bytes.Equal(s.values, other.values) &&
		bytes.Equal(s.definitions, other.definitions) && bytes.Equal(s.repetitions, other.repetitions)
}

func (p *pageStore) addLevels(levels []byte, highest uint8) (err error) {
	encoding := rle.Encoding{BitWidth: bits.Len8(highest)}
	if p.levels, err = encoding.EncodeLevels(p.levels[:0], levels); err != nil {
		return err
	}
	p.plain = append(binary.LittleEndian.AppendUint32(p.plain, uint32(len(p.levels))), p.levels...)
	return nil
}
