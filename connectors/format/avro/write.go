package avro

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"math/big"
	"slices"

	"github.com/linkedin/goavro/v2"

	"github.com/rowdiff/rowdiff/connectors/format/arrow"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

const (
	// valueCost is about the memory that a value takes in the form that the library encodes from.
	valueCost = 400
	// heldBytes is the memory at which the waiting rows become a block.
	heldBytes = 1 << 20
	// mostMembers bounds the values inside one row's lists, structs and maps, since a row is handed over whole.
	mostMembers = 25_000
)

// writer writes blocks compressed with deflate, the one codec that every reader must have.
type writer struct {
	out     io.Writer
	columns []shape
	config  goavro.OCFConfig
	// own takes the rows that come through no part.
	own *part
}

// NewWriter starts a container file. It is a stream.NewWriter.
func NewWriter(out io.Writer, fields []value.Field) (stream.Writer, error) {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type = arrow.StoredType(fields[i].Type)
	}
	_, schema := (&declarer{}).record(fields, false)
	row, plain := (&declarer{plain: true}).record(fields, false)
	var header bytes.Buffer
	w := &writer{out: out, columns: row.members, config: goavro.OCFConfig{W: &header, Schema: schema, CompressionName: goavro.CompressionDeflateLabel}}
	_, _ = rand.Read(w.config.SyncMarker[:]) // It never fails.
	_, err := goavro.NewOCFWriter(w.config)
	if err == nil {
		w.config.Codec, err = goavro.NewCodec(plain)
	}
	if err != nil {
		return nil, unwritable(err)
	}
	w.own = w.newPart()
	_, err = header.WriteTo(out)
	return w, err
}

const otherFormat = "set output_format to parquet or ndjson, or ignore the column"

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return stream.Fault{Problem: "the rows cannot be written as Avro"}.Wrapping(err, "output_format", otherFormat)
}

func (w *writer) Write(row []value.Value) error {
	if err := w.own.Write(row); err != nil || w.own.blocks.Len() == 0 {
		return err
	}
	return w.Flush()
}

func (w *writer) Flush() error { return w.own.Append() }

// Close has only the last block to write, since the format has no footer.
func (w *writer) Close() error { return w.Flush() }

func (w *writer) NewPart() stream.Part { return w.newPart() }

// newPart returns a part that has a file of its own in memory, without the header.
func (w *writer) newPart() *part {
	p, config := &part{table: w}, w.config
	config.W = &p.blocks
	file, err := goavro.NewOCFWriter(config)
	p.file, p.err = file, unwritable(err)
	p.blocks.Reset()
	return p
}

// part is a stream.Part. After its first error it writes nothing.
type part struct {
	table  *writer
	file   *goavro.OCFWriter
	blocks bytes.Buffer
	// rows wait to become a block, and take about held bytes.
	rows []any
	held int
	// column is the one that is being converted, and members counts the nested values of its row.
	column  string
	members int
	err     error
}

func (p *part) Write(row []value.Value) error {
	record := make(map[string]any, len(row))
	p.members = 0
	for i := range row {
		s := &p.table.columns[i]
		p.column = s.name
		record[s.avroName] = p.nullable(s, &row[i])
	}
	if p.rows = append(p.rows, record); p.held >= heldBytes {
		return p.Encode()
	}
	return p.err
}

func (p *part) Encode() error {
	if p.err == nil && len(p.rows) > 0 {
		p.err = unwritable(p.file.Append(p.rows))
	}
	p.rows, p.held = nil, 0
	return p.err
}

func (p *part) Append() error {
	if p.Encode() == nil {
		_, p.err = p.blocks.WriteTo(p.table.out)
	}
	return p.err
}

func (p *part) refuse(problem string) {
	if p.err == nil {
		p.err = stream.Fault{Column: p.column, Problem: problem}.ConnectorError("output_format", otherFormat)
	}
}

func (p *part) nullable(s *shape, v *value.Value) any {
	if p.held += valueCost + len(v.Bytes); v.Kind == value.Null {
		return nil
	}
	return goavro.Union(s.branch, p.native(s, v))
}

// native returns a copy of a value in the form that the library encodes from.
func (p *part) native(s *shape, v *value.Value) any {
	switch s.typ.Kind {
	case value.Bool:
		return v.Int != 0
	case value.Float:
		if s.typ.Bits <= 32 {
			return float32(v.Float64())
		}
		return v.Float64()
	case value.Decimal:
		exact, _ := v.Exact()
		return new(big.Rat).SetInt(exact.Unscaled(s.typ.Scale))
	case value.Text:
		return arrow.AppendStoredText(nil, v)
	case value.Binary:
		return bytes.Clone(v.Bytes)
	case value.Time, value.Timestamp:
		ticks, fits := v.Ticks(s.typ.Unit)
		if !fits {
			p.refuse("which is outside the range of Avro's timestamps")
		}
		return ticks
	case value.Struct:
		record, rest := make(map[string]any, len(s.members)), v.Bytes
		for i := 0; i < len(s.members) && p.admit(); i++ {
			var member value.Value
			member, rest = arrow.Member(v, rest, s.members[i].name)
			record[s.members[i].avroName] = p.nullable(&s.members[i], &member)
		}
		return record
	case value.List, value.Map:
		return p.items(s, v)
	}
	return v.Int
}

func (p *part) items(s *shape, v *value.Value) (items []any) {
	item := &s.members[0]
	for rest := v.Bytes; len(rest) > 0 && p.admit(); {
		var first, second value.Value
		if first, rest = value.NextNested(rest); s.typ.Kind == value.List {
			items = append(items, p.nullable(item, &first))
		} else if second, rest = value.NextNested(rest); first.Kind == value.Null {
			p.refuse("which has a map with a NULL key")
		} else {
			items = append(items, map[string]any{"key": p.native(&item.members[0], &first), "value": p.nullable(&item.members[1], &second)})
		}
	}
	return items
}

// admit counts one more nested value of the row, and reports whether to go on.
func (p *part) admit() bool {
	if p.members++; p.members > mostMembers {
		p.refuse(fmt.Sprintf("which takes its row past %d nested values, the most that are written as Avro", mostMembers))
	}
	return p.err == nil
}
