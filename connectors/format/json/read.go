package json

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/charset"
)

// pass is one reading of the input. With no emit it gathers fields and evidence only.
type pass struct {
	*table
	splitter splitter
	request  *connectors.Request
	emit     connectors.Emit
	// A record is read if it starts before the byte limit, and is among the first mostRows.
	limit, mostRows int64

	rows int64
	// ended says that the text was read to its end.
	ended bool
	// scalars says that some value is not nested, and bytes how much text the rows took.
	scalars bool
	bytes   int64
}

func (p *pass) run(ctx context.Context, last bool) error {
	raw, err := p.input.Stream(ctx, last)
	if err != nil {
		return err
	}
	defer raw.Close()
	text := charset.NewDecoder(raw, p.options.Encoding)
	p.splitter = splitter{table: p.table, text: text, line: 1, permit: make(chan struct{}, 1)}
	if len(p.options.RecordPath) > 0 {
		records := p.unwrap(text)
		defer records.stop()
		p.splitter.text = records
	}
	// A worker holds a chunk, its batches, and some state for each column.
	cost := int64(16*p.env.BatchBytes(len(p.info.Fields)) + 512*len(p.info.Fields))
	workers := max(1, min(p.env.Threads, int(p.env.Budget.Reader()/cost)))
	if p.mostRows = math.MaxInt64; p.options.NRows != nil { // How many records are wanted depends on those before.
		p.mostRows, workers = int64(*p.options.NRows), 1
		if p.emit == nil { // Only a record can tell the columns.
			p.mostRows = max(1, p.mostRows)
		}
	}
	all := make([]*worker, workers)
	for i := range all {
		all[i] = p.newWorker()
	}
	started := 0
	err = stream.InOrder(ctx, workers, func() stream.Worker {
		started++
		return all[started-1]
	})
	for _, w := range all {
		for _, c := range w.wanted {
			c.Field.Seen |= c.Seen
		}
	}
	if encoding := text.Detected(); encoding != "" {
		p.info.Notes = []string{encoding}
	}
	return err
}

// worker parses one chunk at a time.
type worker struct {
	lexer
	pass    *pass
	scalars bool

	// columns holds every field that the worker knows, as it met them, and wanted those of the request.
	columns, wanted []*column
	byName          map[string]*column
	nameBytes       int64
	// opening stands before the first field of a record.
	opening column
	compact []byte
	// room is the pool's buffer for the nested values of a huge chunk.
	room []byte

	records int64
	// at is where the next record of the chunk starts. done says that there is none to read.
	at      int
	done    bool
	batches []*stream.Batch
}

func (p *pass) newWorker() *worker {
	w := &worker{pass: p, lexer: lexer{table: p.table}, byName: make(map[string]*column, len(p.info.Fields))}
	for i := range p.info.Fields {
		w.add(p.info.Fields[i].Name)
	}
	for i := range p.request.Columns {
		wanted := &p.request.Columns[i]
		c := w.columns[wanted.Index]
		c.Converter = untyped.Converter{Field: &p.info.Fields[wanted.Index], Column: wanted}
		c.builder = stream.NewBuilder(p.env.Pool, &wanted.Type)
		w.wanted = append(w.wanted, c)
	}
	return w
}

func (w *worker) Take(ctx context.Context) (bool, error) {
	p := w.pass
	defer p.request.Meter.Busy.Since(time.Now())
	if p.splitter.ended || p.splitter.offset >= p.limit || w.records >= p.mostRows {
		return false, nil
	}
	return true, p.splitter.next(ctx, &w.chunk)
}

func (w *worker) Work() (err error) {
	w.at, w.done = skipSpace(w.data, 0), false
	switch {
	case w.offset > 0:
	case w.at == len(w.data) && w.ending == endOfInput:
		return stream.Fault{Problem: "is empty"}.ConnectorError(w.info.Name, "check that whatever wrote it succeeded")
	case w.array:
		if w.at = skipSpace(w.data, w.at+1); w.peek(w.at) == ']' {
			return w.closeArray()
		}
	}
	return w.parse()
}

// parse makes batches until the chunk ends or they are large. Records that lack most
// fields can make far more cells than they have bytes.
func (w *worker) parse() error {
	defer w.pass.request.Meter.Busy.Since(time.Now())
	width := max(1, len(w.wanted))
	mostCells := w.env.BatchBytes(width) / 4 // Even a NULL takes an offset.
	mostRows := max(1, min(w.env.MaxRows(), mostCells/width))
	for cells := 0; !w.done && cells < mostCells; {
		rows, err := w.parseRecords(mostRows)
		if err != nil || rows == 0 {
			return err
		}
		b := &stream.Batch{Rows: rows}
		for _, c := range w.wanted {
			b.Columns = append(b.Columns, c.builder.Finish())
		}
		w.batches, cells = append(w.batches, b), cells+rows*width
	}
	return nil
}

func (w *worker) parseRecords(most int) (rows int, err error) {
	for ; rows < most && !w.done && err == nil; rows++ {
		atEnd := w.at == len(w.data) && (w.ending == beforeRecord || w.ending == endOfInput && !w.array)
		if w.done = atEnd || w.offset+int64(w.at) >= w.pass.limit || w.records >= w.pass.mostRows; w.done {
			break
		}
		if w.peek(w.at) != '{' {
			return 0, w.unexpected(w.at, "an object, which each record must be")
		}
		if w.at, err = w.record(w.at); err != nil {
			return 0, err
		}
		if w.at = skipSpace(w.data, w.at); !w.array || w.records >= w.pass.mostRows {
			continue
		}
		switch w.peek(w.at) {
		case ',':
			w.at = skipSpace(w.data, w.at+1)
		case ']':
			err = w.closeArray()
		default:
			err = w.unexpected(w.at, "a comma or ]")
		}
	}
	return rows, err
}

func (w *worker) closeArray() error {
	if w.at, w.done = skipSpace(w.data, w.at+1), true; w.at < len(w.data) || w.ending != endOfInput {
		return w.unexpected(w.at, "the end, after the array")
	}
	return nil
}

func (w *worker) Give(ctx context.Context) error {
	p := w.pass
	for {
		if w.done {
			w.endChunk()
		}
		for i, b := range w.batches {
			w.batches[i], b.First, p.rows = nil, p.rows, p.rows+int64(b.Rows)
			if p.emit == nil {
				b.Release()
			} else if err := p.emit(b); err != nil {
				return err
			}
		}
		if w.batches = w.batches[:0]; w.done {
			break
		}
		if err := cmp.Or(context.Cause(ctx), w.parse()); err != nil {
			return err
		}
	}
	if w.huge {
		w.huge = false
		<-p.splitter.permit
	}
	if p.emit != nil {
		return nil
	}
	return w.report()
}

// endChunk lets go of what a huge record has grown, before emit can block.
func (w *worker) endChunk() {
	w.pass.ended = w.ending == endOfInput && w.at == len(w.data)
	if w.huge {
		w.env.Pool.Free(w.data)
		w.env.Pool.Free(w.room)
		w.data, w.room, w.unescaped, w.nested, w.keys, w.compact = nil, nil, nil, nil, nil, nil
	}
}

// report adds what a survey has found so far to the table. Chunks are given in order,
// so fields are added as they first appear, whichever worker met them.
func (w *worker) report() error {
	p := w.pass
	for _, c := range w.columns {
		if field := p.field(c.name); field.Untyped {
			field.Seen |= c.Seen
		}
	}
	p.scalars, p.bytes = p.scalars || w.scalars, w.offset+int64(w.at)
	return p.env.CheckColumns(p.info.Name, len(p.info.Fields))
}

func (w *worker) Close() {
	for _, b := range slices.DeleteFunc(w.batches, func(b *stream.Batch) bool { return b == nil }) {
		b.Release()
	}
	for _, c := range w.wanted {
		c.builder.Discard()
	}
	w.env.Pool.Free(w.data)
	w.env.Pool.Free(w.room)
}
