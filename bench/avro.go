package bench

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/linkedin/goavro/v2"
)

// avroMarker is fixed, where a library's is random, so that the seed decides every byte.
const avroMarker = "rowdiff-generate"

// avroEncoder writes snappy blocks of about the size that Java's writer makes.
type avroEncoder struct {
	w       io.Writer
	columns []column
	blocks  *goavro.OCFWriter
	pending bytes.Buffer
	err     error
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
	e := &avroEncoder{w: w, columns: columns}
	e.blocks, e.err = goavro.NewOCFWriter(goavro.OCFConfig{W: &e.pending, Schema: schema, CompressionName: "snappy", SyncMarker: [16]byte([]byte(avroMarker))})
	// The library's header lists its two entries in a random order, so it is replaced.
	header := binary.AppendVarint([]byte("Obj\x01"), 2)
	for _, entry := range []string{"avro.schema", schema, "avro.codec", "snappy"} {
		header = append(binary.AppendVarint(header, int64(len(entry))), entry...)
	}
	e.pending = *bytes.NewBuffer(append(append(header, 0), avroMarker...))
	return e
}

func (e *avroEncoder) write(rows int) error {
	var block []map[string]any
	for r := 0; r < rows && e.err == nil; r++ {
		record := make(map[string]any, len(e.columns))
		for i := range e.columns {
			record[e.columns[i].name] = avroCell(&e.columns[i], r)
		}
		if block = append(block, record); len(block) > rows/8 || r == rows-1 {
			e.err, block = e.blocks.Append(block), block[:0]
		}
	}
	return e.close()
}

func avroCell(c *column, r int) any {
	switch {
	case c.isNull(r):
		return nil
	case c.nullable:
		return goavro.Union("string", c.text(r))
	case c.kind == text:
		return c.text(r)
	case c.kind == float:
		return c.floats[r]
	case c.kind == boolean:
		return c.ints[r] != 0
	}
	return c.ints[r]
}

// close has only what is pending to write, since the format has no footer.
func (e *avroEncoder) close() error {
	if e.err == nil {
		_, e.err = e.pending.WriteTo(e.w)
	}
	return e.err
}
