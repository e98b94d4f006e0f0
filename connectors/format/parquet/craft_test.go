package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// crafted is a file put together page by page, for shapes that no writer at hand produces.
type crafted struct {
	data []byte
	meta format.FileMetaData
}

type craftedPage struct {
	header format.PageHeader
	body   []byte
}

func must[T []byte | []int32 | []int64](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func craft(columns int, schema ...format.SchemaElement) *crafted {
	root := groupOf("root", format.Required, columns)
	return &crafted{data: []byte(magic), meta: format.FileMetaData{Version: 1, Schema: append([]format.SchemaElement{root}, schema...)}}
}

func groupOf(name string, repetition format.FieldRepetitionType, children int) format.SchemaElement {
	return format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(int32(children))}
}

func leafOf(name string, repetition format.FieldRepetitionType, physical format.Type) format.SchemaElement {
	return format.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), Type: thrift.New(physical)}
}

func annotated(e format.SchemaElement, logical format.LogicalTypeValue) format.SchemaElement {
	e.LogicalType.Value = logical
	return e
}

func (c *crafted) group(rows int) *crafted {
	c.meta.RowGroups = append(c.meta.RowGroups, format.RowGroup{NumRows: int64(rows)})
	c.meta.NumRows += int64(rows)
	return c
}

// chunk adds to the last row group. It compresses the pages only for Snappy.
func (c *crafted) chunk(physical format.Type, codec format.CompressionCodec, pages ...craftedPage) *crafted {
	meta := format.ColumnMetaData{Type: physical, Codec: codec, DataPageOffset: int64(len(c.data))}
	for _, p := range pages {
		if codec == format.Snappy {
			p.body = snappy.Encode(nil, p.body)
		}
		p.header.CompressedPageSize = int32(len(p.body))
		c.data = append(append(c.data, must(thrift.Marshal(new(thrift.CompactProtocol), &p.header))...), p.body...)
		meta.NumValues += int64(p.header.DataPageHeader.V.NumValues)
	}
	meta.TotalCompressedSize = int64(len(c.data)) - meta.DataPageOffset
	group := &c.meta.RowGroups[len(c.meta.RowGroups)-1]
	group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
	return c
}

func (c *crafted) bytes() []byte {
	return withFooter(c.data, must(thrift.Marshal(new(thrift.CompactProtocol), &c.meta)))
}

func withFooter(data, footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(data, footer...), uint32(len(footer))), magic...)
}

func dataPage(entries int, encoding format.Encoding, parts ...[]byte) craftedPage {
	var p craftedPage
	for _, part := range parts {
		p.body = append(p.body, part...)
	}
	p.header.UncompressedPageSize = int32(len(p.body))
	p.header.DataPageHeader.Set(format.DataPageHeader{
		NumValues: int32(entries), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	})
	return p
}

func dictionaryPage(values int, body []byte) craftedPage {
	p := craftedPage{header: format.PageHeader{Type: format.DictionaryPage, UncompressedPageSize: int32(len(body))}, body: body}
	p.header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(values)})
	return p
}

func prefixed(cells ...[]byte) (out []byte) {
	for _, cell := range cells {
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(cell))), cell...)
	}
	return out
}

func levelsOf(highest uint8, levels ...byte) []byte {
	return prefixed(must((&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(nil, levels)))
}

func indexesOf(indexes ...int32) []byte {
	return must(new(rle.DictionaryEncoding).EncodeInt32(nil, indexes))
}

// repeatedRun is one run of a value of up to 8 bits.
func repeatedRun(count int, value byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(count)<<1), value)
}

func int32s(values ...int32) (out []byte) {
	for _, v := range values {
		out = binary.LittleEndian.AppendUint32(out, uint32(v))
	}
	return out
}

// oneColumn is a file with a single leaf at the top and a single row group.
func oneColumn(e format.SchemaElement, rows int, codec format.CompressionCodec, pages ...craftedPage) *crafted {
	return craft(1, e).group(rows).chunk(e.Type.V, codec, pages...)
}
