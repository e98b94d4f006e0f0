package json

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/charset"
)

const orAsRow = "or set format: ndjson if the object is one row"

// walkFirst walks the first object of the input, no further than a row may reach, and reports
// whether it goes beyond that. It leaves any fault for the parser to find.
func (t *table) walkFirst(ctx context.Context, walk func(*walker)) (huge bool) {
	raw, err := t.input.Stream(ctx, false)
	if err != nil {
		return false
	}
	defer raw.Close()
	text := &io.LimitedReader{R: charset.NewDecoder(raw, t.options.Encoding), N: t.env.Budget.Row() + 2*walkBytes}
	w := t.newWalker(text, func([]byte) bool { return true })
	if c, err := w.peek(); err == nil && c == '{' {
		walk(w)
	}
	return text.N == 0
}

// checkWrapper refuses an object with an array of records in it, if it is alone or too large for a row.
func (t *table) checkWrapper(ctx context.Context) error {
	var path []string
	if t.walkFirst(ctx, func(w *walker) { path, _ = w.findRecords(nil) }); path == nil {
		return nil
	}
	lone := false
	huge := t.walkFirst(ctx, func(w *walker) {
		if w.pass(nil) == nil {
			_, err := w.peek()
			lone = errors.Is(err, errCutShort)
		}
	})
	if !lone && !huge {
		return nil
	}
	option := stream.QuoteNames(path)
	if len(path) > 1 {
		option = "[" + option + "]"
	}
	return &stream.ConnectorError{
		Place: t.info.Name,
		Cause: fmt.Sprintf("is one object with an array of records under %.80q, and not the array itself", path[len(path)-1]),
		Fix:   fmt.Sprintf("set the option record_path: %s, %s", option, orAsRow),
	}
}

// checkSparse refuses records that would become far more NULLs than they have bytes.
// Every row has a cell for every column, so fields that come and go make the work grow with the square of the size.
func (t *table) checkSparse(rows, size int64) error {
	const fewCells, mostPerByte = 16 << 20, 32
	columns := cmp.Or(len(t.options.Columns), len(t.info.Fields))
	cells := rows * int64(columns)
	if cells <= max(fewCells, mostPerByte*size) {
		return nil
	}
	return &stream.ConnectorError{
		Place: t.info.Name,
		Cause: fmt.Sprintf("has %s among %s, and each record lacks nearly all of them, which would expand to %s from %s of text",
			stream.Count(int64(columns), "field"), stream.Count(rows, "record"), stream.Count(cells, "cell"), stream.Size(size)),
		Fix: "export the fields that vary inside one object, which is compared whole, or list the fields to compare in the option columns",
	}
}
