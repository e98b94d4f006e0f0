package results

import (
	"io"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Emitter writes each differing row as it is found. It is a join.Watcher.
type Emitter struct{ table *table }

// NewEmitter starts a stream whose columns are _change and then those of changed_rows.
func NewEmitter(w io.Writer, format *connectors.Output, p *plan.Plan) (*Emitter, error) {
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
	t, err := newTable(w, format, append([]column{first}, l.paired()...))
	return &Emitter{t}, failure(err)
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

// Found writes a row.
func (e *Emitter) Found(r *join.Row) error { return failure(e.table.write(r)) }

// Pause passes on the rows so far.
func (e *Emitter) Pause() error { return failure(e.table.writer.Flush()) }

// Close ends the stream of a run that has succeeded.
func (e *Emitter) Close() error { return failure(e.table.writer.Close()) }
