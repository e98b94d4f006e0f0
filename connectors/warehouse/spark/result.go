//go:build full

package spark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type result struct {
	operation *operation
	// schema is Spark's own, and arrow that of the first batch.
	schema  message
	arrow   []value.Field
	columns []database.Column
	// batch is the one that is to be read next, of which the server promised some rows.
	batch    connectors.Table
	promised uint64
	// rows counts those of the batches that have arrived.
	rows uint64
}

func (s *session) Query(ctx context.Context, statement string) (database.Result, error) {
	operation, err := s.start(ctx, statement)
	if err != nil {
		return nil, err
	}
	r := &result{operation: operation}
	if err = r.advance(); err == nil && r.batch != nil {
		r.arrow = r.batch.Info().Fields
	}
	if err == nil {
		r.columns, err = describe(r.schema, r.arrow)
	}
	if err != nil {
		operation.close()
		return nil, err
	}
	return r, nil
}

// advance opens the next batch, and leaves none only if the result is complete.
func (r *result) advance() error {
	const arrowBatch, schema = 2, 7
	const rowCount, data, startOffset = 1, 2, 3
	for r.batch = nil; !r.operation.complete; {
		response, err := r.operation.next()
		if err != nil {
			return err
		}
		if response.has(schema) {
			r.schema = response.get(schema).content
		}
		if !response.has(arrowBatch) {
			continue
		}
		batch, err := response.get(arrowBatch).content.parse()
		if err != nil {
			return err
		}
		if start := batch.get(startOffset); batch.has(startOffset) && start.n != r.rows {
			return fmt.Errorf("the server sent a batch that starts after %d rows, when %d had arrived", start.n, r.rows)
		}
		r.promised = batch.get(rowCount).n
		r.rows += r.promised
		r.batch, err = arrowipc.Open(r.operation.ctx, Batch(batch.get(data).content), nil, r.operation.session.env)
		return err
	}
	return nil
}

func (r *result) Columns() []database.Column { return r.columns }

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	for _, c := range columns {
		if column := &r.columns[c.Index]; column.Select != "" {
			return fmt.Errorf("column %q is %s, which can be read only as %s", column.Name, column.Native, column.Select)
		}
	}
	for r.batch != nil {
		if !reflect.DeepEqual(r.batch.Info().Fields, r.arrow) {
			return errors.New("the server changed the columns in the middle of a result")
		}
		var rows uint64
		err := r.batch.Read(r.operation.ctx, &connectors.Request{Columns: columns}, func(b *stream.Batch) error {
			rows += uint64(b.Rows)
			return emit(b)
		})
		if err != nil {
			return err
		}
		if rows != r.promised {
			return fmt.Errorf("the server sent %d rows in a batch of %d", rows, r.promised)
		}
		if err := r.advance(); err != nil {
			return err
		}
	}
	return nil
}

func (r *result) Close() error {
	r.operation.close()
	return nil
}

// Batch is one batch, which is a whole Arrow stream, as a connectors.Input.
type Batch []byte

// Name implements connectors.Input.
func (Batch) Name() string { return "" }

// Once implements connectors.Input.
func (Batch) Once() bool { return false }

// Stream implements connectors.Input.
func (b Batch) Stream(context.Context, bool) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(b)), nil
}

// Random implements connectors.Input.
func (b Batch) Random(context.Context) (io.ReaderAt, int64, error) {
	return bytes.NewReader(b), int64(len(b)), nil
}
