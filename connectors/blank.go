package connectors

import (
	"context"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Blank gives a table that names no columns, such as the JSON [], those of the other side.
func Blank(t, other Table) Table { return &blank{t, other} }

type blank struct {
	Table
	other Table
}

func (b *blank) Info() Info {
	info := b.Table.Info()
	for _, field := range b.other.Info().Fields {
		info.Fields = append(info.Fields, value.Field{Name: field.Name})
	}
	return info
}

func (b *blank) Read(ctx context.Context, req *Request, _ Emit) error {
	inner := *req
	inner.Columns = nil
	return b.Table.Read(ctx, &inner, func(batch *stream.Batch) error {
		defer batch.Release()
		if batch.Rows == 0 {
			return nil
		}
		return &stream.ConnectorError{Place: b.Table.Info().Name, Cause: "has rows but no columns", Fix: "check what wrote it"}
	})
}
