package results

import (
	"io"
	"sync"

	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Emitter writes each differing row as it is found.
type Emitter struct {
	// writing guards the table's writer.
	writing sync.Mutex
	table   *table
	// rowBytes is about what a row takes besides its cells, since text formats name even a NULL.
	rowBytes int
	watchers []*emitWatcher
}

// NewEmitter starts a stream whose columns are _change and then those of changed_rows.
func NewEmitter(w io.Writer, format *stream.Output, p *plan.Plan) (*Emitter, error) {
	var words [3][]byte
	for change := range words {
		words[change] = []byte(join.Change(change).String())
	}
	first := column{"_change", func(v *value.Value, r *join.Row) {
		*v = value.Value{Kind: value.Text, Bytes: words[r.Change]}
	}, &fit{own: value.Type{Kind: value.Text}}, nil}
	l := shownLayout(p, format.Typed)
	for i := p.Keys; i < len(p.Columns) && format.Typed; i++ {
		for side := range l.sides {
			if own := &p.Columns[i].Sides[side]; own.Type.OrText && !p.Columns[i].Masked {
				l.sides[side][i-p.Keys].settleStrays(own)
			}
		}
	}
	t, err := newTable(w, format.New, append([]column{first}, l.paired()...))
	e := &Emitter{table: t}
	for i := range t.columns {
		e.rowBytes += len(t.columns[i].name) + 16
	}
	return e, failure(err)
}

// settleStrays gives a column one type before its values are known. One that is expected to have
// strays is text. Under a datetime_format there should be none, so it keeps its type and they are NULL.
func (c *column) settleStrays(side *plan.Side) {
	if side.Has(plan.Spell) {
		c.fit.choices = []value.Type{{Kind: value.Text}}
		return
	}
	load := c.load
	c.load = func(v *value.Value, r *join.Row) {
		if load(v, r); v.Flags&value.Unparsed != 0 && side.Type.Kind != value.Text {
			*v = value.Value{}
		}
	}
}

func failure(err error) error { return stream.WriteFailure("the output of --emit", err) }

// Found writes a row. It is safe for concurrent use.
func (e *Emitter) Found(r *join.Row) error {
	return e.inTurn(func() error { return e.table.write(r) })
}

func (e *Emitter) inTurn(write func() error) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	return failure(write())
}

// Close ends the stream of a run that has succeeded.
func (e *Emitter) Close() error {
	for _, w := range e.watchers {
		if err := w.append(); err != nil {
			return err
		}
	}
	return failure(e.table.writer.Close())
}

// NewWatcher returns a watcher that encodes rows alongside the others, and adds them to the stream some at a time.
func (e *Emitter) NewWatcher() join.Watcher {
	e.watchers = append(e.watchers, &emitWatcher{whole: e})
	return e.watchers[len(e.watchers)-1]
}

type emitWatcher struct {
	whole *Emitter
	table *table
	part  stream.Part
	// held is about the size of the rows in the part.
	held int
}

func (w *emitWatcher) Found(r *join.Row) error {
	size := w.whole.rowBytes
	for i := range r.Key {
		size += len(r.Key[i].Bytes)
	}
	for _, cells := range r.Cells {
		for _, cell := range cells {
			size += len(cell)
		}
	}
	// The memory limit allows for the copies of one large or wide row, and not for those of one on every thread.
	if size > stream.BatchBytes/8 {
		return w.whole.Found(r)
	}
	if w.part == nil {
		w.table, w.part = w.whole.table.newPart()
	}
	w.held += size
	if err := w.table.write(r); err != nil || w.held < 2*stream.BatchBytes {
		return failure(err)
	}
	return w.append()
}

func (w *emitWatcher) append() error {
	if w.held == 0 {
		return nil
	}
	w.held = 0
	if err := w.part.Encode(); err != nil {
		return failure(err)
	}
	return w.whole.inTurn(w.part.Append)
}

func (w *emitWatcher) Pause() error {
	if err := w.append(); err != nil {
		return err
	}
	return w.whole.inTurn(w.whole.table.writer.Flush)
}
