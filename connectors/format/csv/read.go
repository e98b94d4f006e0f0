package csv

import (
	"context"
	"io"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// pass is one reading of the file. With no emit it gathers evidence only.
type pass struct {
	*table
	splitter splitter
	request  *connectors.Request
	emit     connectors.Emit
	mostRows int
	// unread holds the indexes of the columns that the request leaves out.
	unread []int
	// bytesLeft and rowsLeft end the pass early, for a sample and for n_rows.
	bytesLeft, rowsLeft int64

	rows int64
	odd  irregularRows
	// blanks counts the rows with no value at the end of the file so far. They are NULLs if a value follows.
	blanks int
}

// run reads up to about limit bytes, and reports whether that was the whole table.
func (p *pass) run(ctx context.Context, last bool, limit int64) (whole bool, err error) {
	input, err := p.openText(ctx, last)
	if err != nil {
		return false, err
	}
	defer input.Close()
	if _, err := io.CopyN(io.Discard, input, p.start); err != nil {
		return false, unreadable(p.info.Name, err)
	}
	size := p.env.BatchBytes(len(p.info.Fields))
	p.splitter = splitter{
		dialect: &p.dialect, name: p.info.Name, env: p.env, input: input, size: size,
		line: p.firstLine, firstLine: p.firstLine, width: len(p.info.Fields),
	}
	p.mostRows = max(1, min(p.mostRows, size/len(p.info.Fields)))
	p.bytesLeft, p.rowsLeft = limit, 1<<62
	p.unread = unreadColumns(p.request, len(p.info.Fields))
	workers := p.env.Threads
	if p.options.NRows != nil { // How many lines are wanted depends on those before.
		p.rowsLeft, workers = int64(*p.options.NRows), 1
	}
	workers = max(1, min(workers, int(p.env.Budget.Reader()/int64(16*size))))
	var all []*worker
	err = stream.InOrder(ctx, workers, func() stream.Worker {
		all = append(all, p.newWorker())
		return all[len(all)-1]
	})
	for _, w := range all {
		for i := range w.columns {
			c := &w.columns[i]
			c.Field.Seen |= c.Seen
			p.decimals[c.Column.Index].marks |= c.marks
		}
	}
	if err != nil {
		return false, err
	}
	if whole = p.bytesLeft > 0 || p.splitter.ended && len(p.splitter.carry) == 0; whole {
		if err := p.checkRowCount(); err != nil {
			return false, err
		}
		p.odd.blank += int64(p.blanks)
		if p.describe(input.Detected()); p.blanks > 0 && p.env.KeepEmptyRows && len(p.info.Fields) > 1 {
			p.info.Warnings = append(p.info.Warnings, "ends in "+stream.Count(int64(p.blanks), "row")+" with no value, treated as a spreadsheet's padding and not compared")
		}
	}
	return whole, nil
}

func unreadColumns(request *connectors.Request, width int) (unread []int) {
	read := make([]bool, width)
	for i := range request.Columns {
		read[request.Columns[i].Index] = true
	}
	for index := range read {
		if !read[index] {
			unread = append(unread, index)
		}
	}
	return unread
}

// worker parses one chunk at a time.
type worker struct {
	pass *pass
	gridBuilder
	columns []column
	batch   *stream.Batch
	blanks  int
	scratch []byte
}

func (p *pass) newWorker() *worker {
	w := &worker{pass: p, gridBuilder: gridBuilder{table: p.table}, columns: make([]column, 0, len(p.request.Columns))}
	nulls := p.nulls(p.options.NullValues...)
	for i := range p.request.Columns {
		wanted := &p.request.Columns[i]
		field := &p.info.Fields[wanted.Index]
		c := column{
			Converter: untyped.Converter{Field: field, Column: wanted, Seen: field.Seen}, gridBuilder: &w.gridBuilder,
			nulls: nulls, notation: p.notationOf(wanted.Index), last: wanted.Index == len(p.info.Fields)-1,
		}
		if null, ok := p.options.ColumnNullValues[field.Name]; ok {
			c.nulls = append(p.nulls(null), nulls...)
		}
		if p.options.TryParseDates {
			c.stored = value.SawStored
		}
		w.columns = append(w.columns, c)
	}
	return w
}

// nulls returns the cells that some null_values stand for. An escaped N is found before
// escapes are undone, since afterwards it looks like text that was written with two backslashes.
func (d *dialect) nulls(values ...string) (cells [][]byte) {
	for _, null := range values {
		if !d.escapedNull || !d.isEscapedN([]byte(null)) {
			cells = append(cells, []byte(null))
		}
	}
	return cells
}

func (w *worker) Take(ctx context.Context) (bool, error) {
	p := w.pass
	defer p.request.Meter.Busy.Since(time.Now())
	wanted := int64(p.mostRows)
	if p.options.NRows != nil {
		wanted = min(wanted, p.rowsLeft)
	}
	if p.bytesLeft <= 0 || wanted <= 0 {
		return false, nil
	}
	if err := p.splitter.next(ctx, &w.chunk, int(wanted)); err != nil {
		return false, err
	}
	p.bytesLeft -= int64(len(w.chunk.data))
	return w.chunk.rows > 0, nil
}

// Work reports the fault in the earliest row, so that the error does not depend on where chunks end.
func (w *worker) Work() error {
	defer w.pass.request.Meter.Busy.Since(time.Now())
	failure := w.makeGrid()
	w.dropBlanks()
	failedRow := w.grid.rows
	w.batch = &stream.Batch{Rows: w.grid.rows}
	if w.pass.emit != nil {
		w.batch.Columns = make([]arrow.ArrayData, 0, len(w.columns))
	}
	for i := range w.columns {
		c := &w.columns[i]
		switch {
		case w.pass.emit == nil:
			w.scratch = c.survey(w.scratch)
		case c.Column.Type.Width() == 0:
			w.batch.Columns = append(w.batch.Columns, c.readVarying())
		default:
			data, scratch := c.readFixed(w.scratch)
			w.batch.Columns, w.scratch = append(w.batch.Columns, data), scratch
		}
		if c.failure != nil && c.row < failedRow {
			failure, failedRow = c.failure, c.row
		}
	}
	if err := w.checkUnread(failedRow); err != nil {
		failure = err
	}
	w.shrink()
	return failure
}

// checkUnread looks for a stray quote in the first rows of the columns that are not
// read, since there too it joins several rows into one.
func (w *worker) checkUnread(rows int) error {
	if !w.multiline || w.pass.emit == nil {
		return nil
	}
	width := len(w.info.Fields)
	c := column{gridBuilder: &w.gridBuilder}
	for row := 0; row < rows && c.failure == nil; row++ {
		for _, index := range w.pass.unread {
			c.last = index == width-1
			if field := c.field(row*width + index); len(field) > 0 && field[0] == w.quote {
				w.scratch, _ = c.content(w.scratch[:0], field, row)
			}
		}
	}
	return c.failure
}

// dropBlanks sets aside the rows with no value that end a grid. Where NULL has a spelling of its own, they are no padding.
func (w *worker) dropBlanks() {
	width, last := len(w.info.Fields), column{gridBuilder: &w.gridBuilder, last: true}
	for w.blanks = 0; w.grid.rows > 0 && !w.escapedNull; w.blanks++ {
		end := w.grid.rows * width
		if int(w.bounds[end-1]-w.bounds[end-width]) >= width || len(last.field(end-1)) > 0 {
			return
		}
		w.grid.rows--
	}
}

// shrink lets go of the buffers that a huge row has grown.
func (w *worker) shrink() {
	w.scratch = stream.Keep(w.scratch)
	if cap(w.chunk.data) > 4*w.pass.splitter.size {
		w.free()
	}
}

func (w *worker) free() {
	w.env.Pool.Free(w.chunk.data)
	w.env.Pool.Free(w.marksBuffer)
	w.env.Pool.Free(w.copied)
	w.gridBuilder = gridBuilder{table: w.table, grid: grid{irregularRows: w.irregularRows}}
}

func nullColumn(pool *stream.Pool, t *value.Type, rows int) arrow.ArrayData {
	builder := stream.NewBuilder(pool, t)
	for range rows {
		builder.AppendNull()
	}
	return builder.Finish()
}

func (w *worker) Give(context.Context) error {
	p := w.pass
	p.odd.add(w.irregularRows)
	if p.options.NRows != nil {
		p.rowsLeft -= int64(w.batch.Rows + w.blanks)
	}
	if w.batch.Rows > 0 {
		if err := p.giveBlanks(p.blanks); err != nil {
			return err
		}
	}
	batch := w.batch
	w.batch, p.blanks = nil, p.blanks+w.blanks
	return p.give(batch)
}

// giveBlanks passes on some of the rows that were set aside, as NULLs.
func (p *pass) giveBlanks(rows int) error {
	for rows > 0 {
		nulls := &stream.Batch{Rows: min(rows, p.mostRows)}
		for i := 0; i < len(p.request.Columns) && p.emit != nil; i++ {
			nulls.Columns = append(nulls.Columns, nullColumn(p.env.Pool, &p.request.Columns[i].Type, nulls.Rows))
		}
		rows, p.blanks = rows-nulls.Rows, p.blanks-nulls.Rows
		if err := p.give(nulls); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) give(b *stream.Batch) error {
	b.First, p.rows = p.rows, p.rows+int64(b.Rows)
	if p.emit == nil || b.Rows == 0 {
		b.Release()
		return nil
	}
	return p.emit(b)
}

func (w *worker) Close() {
	if w.batch != nil {
		w.batch.Release()
	}
	w.free()
}
