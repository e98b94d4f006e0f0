package bench

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/snappy"
)

// avroMarker is fixed, where a library's is random, so that the seed decides every byte.
const avroMarker = "rowdiff-generate"

// avroEncoder writes snappy blocks of about the size that Java's writer makes.
type avroEncoder struct {
	w                      io.Writer
	columns                []column
	block, packed, pending []byte
}

func newAvro(w io.Writer, columns []column) encoder {
	fields := make([]string, len(columns))
	for i := range columns {
		typ := [...]string{
			integer: `"long"`, float: `"double"`, boolean: `"boolean"`, text: `"string"`,
			date:      `{"type":"int","logicalType":"date"}`,
			timestamp: `{"type":"long","logicalType":"local-timestamp-micros"}`,
		}[columns[i].kind]
		if columns[i].nullable {
			typ = `["null",` + typ + `]`
		}
		fields[i] = fmt.Sprintf(`{"name":%q,"type":%s}`, columns[i].name, typ)
	}
	schema := `{"type":"record","name":"order","fields":[` + strings.Join(fields, ",") + `]}`
	header := binary.AppendVarint([]byte("Obj\x01"), 2)
	for _, entry := range []string{"avro.schema", schema, "avro.codec", "snappy"} {
		header = appendSized(header, []byte(entry))
	}
	return &avroEncoder{w: w, columns: columns, pending: append(append(header, 0), avroMarker...)}
}

func appendSized(dst, b []byte) []byte { return append(binary.AppendVarint(dst, int64(len(b))), b...) }

func (e *avroEncoder) write(rows int) error {
	for r, first := 0, 0; r < rows; {
		for i := range e.columns {
			e.block = appendAvroCell(e.block, &e.columns[i], r)
		}
		if r++; len(e.block) >= 64_000 || r == rows {
			e.packed = snappy.Encode(e.packed[:cap(e.packed)], e.block)
			e.packed = binary.BigEndian.AppendUint32(e.packed, crc32.ChecksumIEEE(e.block))
			e.pending = append(appendSized(binary.AppendVarint(e.pending, int64(r-first)), e.packed), avroMarker...)
			e.block, first = e.block[:0], r
		}
	}
	return e.close()
}

func appendAvroCell(dst []byte, c *column, r int) []byte {
	switch {
	case c.isNull(r):
		return append(dst, 0)
	case c.nullable:
		return appendSized(binary.AppendVarint(dst, 1), c.text(r))
	case c.kind == text:
		return appendSized(dst, c.text(r))
	case c.kind == float:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(c.floats[r]))
	case c.kind == boolean:
		return append(dst, byte(min(1, c.ints[r])))
	}
	return binary.AppendVarint(dst, c.ints[r])
}

// close has only what is pending to write, since the format has no footer.
func (e *avroEncoder) close() (err error) {
	if len(e.pending) > 0 {
		_, err = e.w.Write(e.pending)
	}
	e.pending = e.pending[:0]
	return err
}
