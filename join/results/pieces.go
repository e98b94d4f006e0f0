package results

import (
	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stream"
)

// Outputs are what the sorted rows go to. Any of them may be nil.
type Outputs struct {
	Files *Files
	// Saver is also given the rows that Accepted leaves out of the files.
	Saver    *Saver
	Accepted *Baseline
}

// Writers returns up to some number of writers for the rows of one change.
func (o Outputs) Writers(most int) (writers []join.RowWriter) {
	// Which of a repeated key's rows an entry accepts depends on their order.
	if o.Files != nil && o.Accepted != nil && o.Accepted.repeats {
		most = 1
	}
	// Two writers keep two cores busy. More would wait for their turns at the file.
	helpers := (most - 1) / 2
	if o.Files != nil {
		o.Files.helpers = helpers
	}
	if o.Saver != nil {
		o.Saver.draft.Hasten(helpers)
	}
	for range most {
		w := &pieceWriter{Outputs: o}
		if o.Saver != nil {
			w.entries = &entries{hasher: newHasher(o.Saver.plan, o.Saver.layout)}
		}
		if o.Saver == nil && o.Accepted == nil && o.Files.format.ByColumn {
			writers = append(writers, &batchWriter{pieceWriter: w})
		} else {
			writers = append(writers, w)
		}
	}
	return writers
}

// pieceWriter is a join.RowWriter.
type pieceWriter struct {
	Outputs
	change  join.Change
	entries *entries
	table   *table
	part    connectors.Part
}

// PieceBytes is large for a format that compresses each piece's columns. In others a piece had better stay in the cache.
func (w *pieceWriter) PieceBytes() int {
	if w.Files != nil && w.Files.format.ByColumn {
		return 16 * stream.MiB
	}
	return stream.MiB
}

func (w *pieceWriter) Write(r *join.Row) error {
	if w.change = r.Change; w.entries != nil {
		w.entries.add(r)
	}
	if w.Files == nil || w.Accepted != nil && w.Accepted.Accept(r) {
		return nil
	}
	if err := w.begin(); err != nil {
		return err
	}
	return w.failure(w.table.write(r))
}

// begin finds the table on the first row that is written, since a change with none has no file.
func (w *pieceWriter) begin() (err error) {
	if w.table != nil {
		return nil
	}
	if w.table, err = w.Files.tableOf(w.change); err == nil {
		w.table, w.part = w.table.newPart()
	}
	return err
}

// batchWriter is a join.BatchWriter, for files alone.
type batchWriter struct {
	*pieceWriter
	vectors *vectors
}

func (w *batchWriter) WriteBatch(b *join.Batch) error {
	w.change = b.Change
	if err := w.begin(); err != nil {
		return err
	}
	if w.vectors == nil {
		w.vectors = w.table.newVectors()
	}
	columns, err := w.vectors.of(b)
	if err != nil {
		return err
	}
	return w.failure(w.part.(connectors.ColumnPart).WriteColumns(columns))
}

func (w *pieceWriter) Encode() error {
	if w.part == nil {
		return nil
	}
	return w.failure(w.part.Encode())
}

func (w *pieceWriter) Append() error {
	if w.entries != nil {
		if err := w.Saver.append(w.change, w.entries); err != nil {
			return err
		}
	}
	if w.part == nil {
		return nil
	}
	return w.failure(w.part.Append())
}

func (w *pieceWriter) failure(err error) error {
	if err == nil {
		return nil
	}
	return stream.WriteFailure(w.Files.path(w.change), err)
}
