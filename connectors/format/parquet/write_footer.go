package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
)

var errLongFooter = errors.New("the table has too many rows and columns for one Parquet footer")

// footerHead is the fields of FileMetaData that come before its row groups.
type footerHead struct {
	Version int32                  `thrift:"1,required"`
	Schema  []format.SchemaElement `thrift:"2,required"`
	Rows    int64                  `thrift:"3,required"`
}

// footerTail is fields 5 and 6 of FileMetaData. The compact protocol stores the step from
// one field's number to the next, so they are numbered from the row groups, which are field 4.
type footerTail struct {
	Metadata  []keyValue `thrift:"1,required"`
	CreatedBy string     `thrift:"2,required"`
}

type writtenGroup struct {
	Chunks   []writtenChunk `thrift:"1,required"`
	Expanded int64          `thrift:"2,required"`
	Rows     int64          `thrift:"3,required"`
}

type writtenChunk struct {
	Obsolete int64        `thrift:"2,required"` // file_offset, which the format says to leave at 0
	Pages    writtenPages `thrift:"3,required"`
}

type writtenPages struct {
	Type       format.Type             `thrift:"1,required"`
	Encodings  []format.Encoding       `thrift:"2,required"`
	Path       []string                `thrift:"3,required"`
	Codec      format.CompressionCodec `thrift:"4,required"`
	Entries    int64                   `thrift:"5,required"`
	Expanded   int64                   `thrift:"6,required"`
	Compressed int64                   `thrift:"7,required"`
	Offset     int64                   `thrift:"9,required"`
}

// groupLog is all that is kept of the row groups written so far. Each is varints: its
// rows, and then the entries, expanded size and compressed size of each chunk.
type groupLog struct {
	groups [][]byte
	rows   int64
}

func (g *groupLog) add(rows int, leaves []*shredder) {
	entry := binary.AppendUvarint(make([]byte, 0, 8+6*len(leaves)), uint64(rows))
	for _, s := range leaves {
		for _, n := range [...]int{s.chunk.entries, s.chunk.expanded, s.chunk.compressed} {
			entry = binary.AppendUvarint(entry, uint64(n))
		}
	}
	g.groups, g.rows = append(g.groups, entry), g.rows+int64(rows)
}

// restore fills in the counts of a group that starts at offset, and returns where it ends.
func (g *writtenGroup) restore(entry []byte, offset int64) int64 {
	next := func() int64 {
		n, size := binary.Uvarint(entry)
		entry = entry[size:]
		return int64(n)
	}
	g.Rows, g.Expanded = next(), 0
	for i := range g.Chunks {
		p := &g.Chunks[i].Pages
		p.Entries, p.Expanded, p.Compressed, p.Offset = next(), next(), next(), offset
		g.Expanded += p.Expanded
		offset += p.Compressed
	}
	return offset
}

// writeFooter encodes one row group at a time, so that the footer is never whole in memory.
func (t *tableWriter) writeFooter() error {
	start, protocol := t.offset, new(thrift.CompactProtocol)
	head, err := thrift.Marshal(protocol, &footerHead{Version: 1, Schema: t.own.schema.elements, Rows: t.log.rows})
	if err != nil {
		return err
	}
	// The list of row groups takes the place of the byte that ends the head.
	const nextField, longList = 1 << 4, 15 << 4
	head = append(head[:len(head)-1], nextField|byte(thrift.LIST), longList|byte(thrift.STRUCT))
	t.put(binary.AppendUvarint(head, uint64(len(t.log.groups))))

	group, encodings := writtenGroup{}, []format.Encoding{format.Plain, format.RLE}
	for _, s := range t.own.schema.leaves {
		pages := writtenPages{Type: s.physical, Encodings: encodings, Path: s.path, Codec: format.Snappy}
		group.Chunks = append(group.Chunks, writtenChunk{Pages: pages})
	}
	offset := int64(len(magic))
	for _, entry := range t.log.groups {
		offset = group.restore(entry, offset)
		encoded, err := thrift.Marshal(protocol, &group)
		if err != nil {
			return err
		}
		t.put(encoded)
	}

	message, err := arrowipc.SchemaMessage(t.fields)
	if err != nil {
		return err
	}
	metadata := []keyValue{{Key: "ARROW:schema", Value: base64.StdEncoding.AppendEncode(nil, message)}}
	tail, err := thrift.Marshal(protocol, &footerTail{Metadata: metadata, CreatedBy: "rowdiff"})
	if err != nil {
		return err
	}
	if t.put(tail); t.offset-start > math.MaxInt32 {
		return errLongFooter
	}
	t.put(append(binary.LittleEndian.AppendUint32(nil, uint32(t.offset-start)), magic...))
	return t.out.Flush()
}
