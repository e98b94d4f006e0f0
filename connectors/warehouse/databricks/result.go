//go:build full

package databricks

import (
	"bytes"
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/databricks/databricks-sql-go/rows"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
	"github.com/rowdiff/rowdiff/connectors/warehouse/spark"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// endMarker closes an Arrow stream. The server sends a schema and batches, and never this.
const endMarker = "\xff\xff\xff\xff\x00\x00\x00\x00"

var selects = regexp.MustCompile(`(?i)^[\s(]*(SELECT|WITH)\b`)

type result struct {
	session *session
	ctx     context.Context //nolint:containedctx // A result lives as long as the context of its statement.
	disarm  func() bool
	rows    driver.Rows
	schema  []byte
	columns []database.Column
}

func (r *result) open(messages []byte) (connectors.Table, error) {
	return arrowipc.Open(r.ctx, spark.Batch(append(messages, endMarker...)), nil, r.session.env)
}

func (r *result) describe(statement string) error {
	r.rows.Columns() // This fetches the schema, if it has not come yet.
	if r.schema = r.session.transport.progress.schema; len(r.schema) == 0 {
		if selects.MatchString(statement) {
			return errors.New("the server sent no Arrow schema for the rows")
		}
		return nil
	}
	table, err := r.open(bytes.Clone(r.schema))
	if err != nil {
		return err
	}
	// Only the Arrow library reads the notes on a field, in which Spark's name for its type is.
	noted, err := ipc.NewReader(bytes.NewReader(r.schema))
	if err != nil {
		return err
	}
	defer noted.Release()
	for i, field := range table.Info().Fields {
		native, ok := noted.Schema().Field(i).Metadata.GetValue("Spark:DataType:SqlName")
		if named, can := r.rows.(driver.RowsColumnTypeDatabaseTypeName); !ok && can {
			native = named.ColumnTypeDatabaseTypeName(i)
		}
		switch kind := field.Type.Kind; {
		case strings.HasPrefix(native, "DECIMAL") && kind != value.Decimal, strings.HasPrefix(native, "TIMESTAMP") && kind != value.Timestamp:
			return fmt.Errorf("the server sent column %q, which is %s, as %s", field.Name, native, &field.Type)
		case native == "TIMESTAMP_NTZ":
			field.Type.Zone = ""
		case kind == value.Timestamp && field.Type.Zone == "Etc/UTC":
			field.Type.Zone = "UTC"
		}
		r.columns = append(r.columns, database.Column{Field: field, Native: native})
	}
	return nil
}

func (r *result) Columns() []database.Column { return r.columns }

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	if len(r.columns) == 0 {
		return nil
	}
	paged, ok := r.rows.(rows.Rows)
	if !ok {
		return errors.ErrUnsupported
	}
	batches, err := paged.GetArrowIPCStreams(r.ctx)
	if err != nil {
		return err
	}
	defer batches.Close()
	var read int64
	counted := func(b *stream.Batch) error {
		read += int64(b.Rows)
		return emit(b)
	}
	for {
		table, err := r.next(batches)
		if err != nil {
			return err
		}
		if table == nil {
			return r.finish(read)
		}
		if err := table.Read(r.ctx, &connectors.Request{Columns: columns}, counted); err != nil {
			return err
		}
	}
}

// next returns a batch, or nil once the driver has no more.
func (r *result) next(batches rows.ArrowIPCStreamIterator) (connectors.Table, error) {
	var messages []byte
	err := r.session.guard(func() error {
		batch, err := batches.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			messages, err = io.ReadAll(batch)
		}
		return err
	})
	if err != nil || messages == nil {
		return nil, err
	}
	if !bytes.HasPrefix(messages, r.schema) {
		return nil, errors.New("the server changed the columns in the middle of a result")
	}
	return r.open(messages)
}

func (r *result) finish(read int64) error {
	switch progress := &r.session.transport.progress; {
	case !progress.complete:
		return fmt.Errorf("the result stopped after %s: %w", stream.Count(read, "row"), cmp.Or(progress.refusal, errors.New("the server did not send its last page")))
	case read != progress.rows:
		return fmt.Errorf("the server sent %s of the %d that it announced", stream.Count(read, "row"), progress.rows)
	}
	return nil
}

func (r *result) Close() error {
	defer r.disarm()
	if r.rows == nil {
		return nil
	}
	// A result that has been read stands, and the session goes on, even if the server cannot be told.
	defer func() { r.session.transport.fault = nil }()
	return r.session.guard(r.rows.Close)
}
