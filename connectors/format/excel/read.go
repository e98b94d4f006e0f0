package excel

import (
	"bytes"
	"context"
	"errors"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// batcher turns rows into batches.
type batcher struct {
	*table
	request *connectors.Request
	emit    connectors.Emit
	wanted  []wantedColumn
	// ofField holds the entry of wanted for each field, or nil.
	ofField []*wantedColumn

	first      int64
	rows, size int
	// failure is an error of the batcher's own or of emit, which is returned as it is.
	failure error
}

type wantedColumn struct {
	untyped.Converter
	builder *stream.Builder
}

func (t *table) Read(ctx context.Context, req *connectors.Request, emit connectors.Emit) error {
	b := &batcher{
		table: t, request: req, emit: emit,
		wanted: make([]wantedColumn, len(req.Columns)), ofField: make([]*wantedColumn, len(t.info.Fields)),
	}
	for i := range req.Columns {
		column := &req.Columns[i]
		b.wanted[i] = wantedColumn{
			untyped.Converter{Field: &t.info.Fields[column.Index], Column: column}, stream.NewBuilder(t.env.Pool, &column.Type),
		}
		b.ofField[column.Index] = &b.wanted[i]
	}
	defer b.close()
	_, err := t.eachRow(ctx, func(r *row) error {
		b.failure = b.add(r)
		return b.failure
	})
	switch {
	case b.failure != nil:
		return b.failure
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return connectors.Unreadable(t.info.Name, "excel", err)
	}
	return b.flush(1)
}

func (b *batcher) add(r *row) error {
	for i := range r.cells {
		c := &r.cells[i]
		field := b.field(c.column)
		switch {
		case field < 0 && !c.empty():
			return &connectors.LateValue{ConnectorError: &stream.ConnectorError{
				Place: b.place(r, c), Cause: "lies outside the columns of the first rows", Fix: "give its column a name in the header",
			}}
		case field < 0 || b.ofField[field] == nil:
		case c.doubt == uncalculated:
			return b.noResult(r, c)
		default:
			if w := b.ofField[field]; !w.add(r.textOf(c), c.spelling) {
				return w.refusal(b.place(r, c), r.textOf(c))
			}
		}
	}
	b.rows, b.size = b.rows+1, b.size+len(r.text)+8*len(b.wanted)
	for i := range b.wanted {
		if builder := b.wanted[i].builder; builder.Rows() < b.rows {
			builder.AppendNull()
		}
	}
	if b.rows < b.env.MaxRows() && b.size < b.env.BatchBytes(len(b.wanted)) {
		return nil
	}
	return b.flush(r.progress)
}

func (w *wantedColumn) add(text []byte, spelling value.Evidence) bool {
	if !w.Field.Untyped && w.Column.Type.Kind == value.Date && spelling&value.SawStored != 0 {
		text = bytes.TrimSuffix(text, []byte(" 00:00:00")) // Only the number format gave it a time.
	}
	converted, ok := w.Convert(text, spelling)
	if ok {
		w.builder.Append(converted)
	}
	return ok
}

func (w *wantedColumn) refusal(place string, text []byte) error {
	err := w.Refusal(place, text)
	if refused := new(*stream.ConnectorError); !w.Field.Untyped && errors.As(err, refused) {
		(*refused).Fix = "read it as String and clean it with a rule" // A workbook has no null_values option.
	}
	return err
}

func (b *batcher) flush(progress float64) error {
	if b.rows == 0 {
		return nil
	}
	batch := &stream.Batch{Rows: b.rows, First: b.first}
	for i := range b.wanted {
		batch.Columns = append(batch.Columns, b.wanted[i].builder.Finish())
	}
	b.first, b.rows, b.size = b.first+int64(b.rows), 0, 0
	if b.request.Progress != nil {
		b.request.Progress(progress)
	}
	return b.emit(batch)
}

func (b *batcher) close() {
	for i := range b.wanted {
		w := &b.wanted[i]
		w.builder.Discard()
		w.Field.Seen |= w.Seen
	}
}
