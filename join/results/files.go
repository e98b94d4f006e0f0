package results

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Names are those of the files for each change, without a suffix. A change with none has no file.
type Names [3]string

// WholeRows names the files of a local run.
func WholeRows() Names { return Names{"added_rows", "removed_rows", "changed_rows"} }

// KeysOnly names the files of a pushdown.
func KeysOnly() Names {
	return Names{"added_rows_pks_only", "removed_rows_pks_only", "changed_rows_pks_only"}
}

// Sample names the file of the changed rows that a pushdown fetches whole.
func Sample() Names { return Names{join.Changed: "changed_rows_sample"} }

// Files writes the rows of each change under another name, until Publish.
// Its watchers learn which types their columns need.
type Files struct {
	folder string
	names  Names
	format *stream.Output
	layout *layout
	env    Env
	drafts [3]*stream.Draft // by change
	// table is that of the change being written.
	table     *table
	change    join.Change
	beginning sync.Mutex
	// helpers is how many goroutines may hasten the next file.
	helpers int
}

// NewFiles creates the folder, and makes sure that the files could be written.
func NewFiles(folder string, names Names, format *stream.Output, p *plan.Plan, env Env) (*Files, error) {
	f := &Files{folder: folder, names: names, format: format, layout: shownLayout(p, format.Typed), env: env}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, stream.WriteFailure(folder, err)
	}
	for change, name := range names {
		if name == "" {
			continue
		}
		if err := stream.CheckWritable(f.path(join.Change(change))); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Files) path(change join.Change) string {
	return filepath.Join(f.folder, f.names[change]+"."+f.format.Name)
}

// Watches reports whether the files' types depend on the rows that are found.
func (f *Files) Watches() bool { return len(f.layout.uncertainFits) > 0 }

// NewWatcher returns a watcher that narrows the columns' types to those that can hold the rows it is shown.
func (f *Files) NewWatcher() join.Watcher { return &fitter{columns: f.layout.uncertainFits} }

type fitter struct {
	columns []column
	seen    value.Value
}

func (f *fitter) Found(r *join.Row) error {
	for i := range f.columns {
		f.columns[i].load(&f.seen, r)
		f.columns[i].fit.see(&f.seen)
	}
	f.seen.Bytes = nil // It would keep a large row in memory.
	return nil
}

func (f *fitter) Pause() error { return nil }

// Write adds a row. All those of one change must come together.
func (f *Files) Write(r *join.Row) error {
	t, err := f.tableOf(r.Change)
	if err != nil {
		return err
	}
	if err := t.write(r); err != nil {
		return stream.WriteFailure(f.path(r.Change), err)
	}
	return nil
}

// tableOf returns the table of a change. The first call for one ends the table before it.
func (f *Files) tableOf(change join.Change) (_ *table, err error) {
	f.beginning.Lock()
	defer f.beginning.Unlock()
	if f.table != nil && f.change == change {
		return f.table, nil
	}
	if err := f.endTable(); err != nil {
		return nil, err
	}
	columns := f.layout.paired()
	if f.change = change; change != join.Changed {
		columns = slices.Concat(f.layout.keys, f.layout.sides[change.Side()])
	}
	if f.drafts[change] == nil {
		if f.drafts[change], err = stream.NewDraft(f.path(change)); err != nil {
			return nil, err
		}
	}
	f.drafts[change].Hasten(f.helpers)
	t, err := newTable(f.drafts[change], f.newWriter, columns)
	if err != nil {
		return nil, stream.WriteFailure(f.path(change), err)
	}
	f.table = t
	return t, nil
}

// newWriter starts the file of the current change.
func (f *Files) newWriter(w io.Writer, fields []value.Field) (_ stream.Writer, err error) {
	if f.format.NewSheet == nil {
		return f.format.New(w, fields)
	}
	sheet := stream.Sheet{Place: f.path(f.change), Pool: f.env.Pool}
	for at := len(f.layout.keys) + 2; at < len(fields) && f.change == join.Changed; at += 3 {
		sheet.Matches = append(sheet.Matches, at)
	}
	if sheet.Folder, err = f.env.Folder.Path(); err != nil {
		return nil, err
	}
	return f.format.NewSheet(w, fields, sheet)
}

func (f *Files) endTable() error {
	if f.table == nil {
		return nil
	}
	err := f.table.writer.Close()
	f.table = nil
	return stream.WriteFailure(f.path(f.change), err)
}

// Discard removes whatever has not been published.
func (f *Files) Discard() {
	if f.table != nil {
		if sheet, ok := f.table.writer.(stream.SheetWriter); ok {
			sheet.Discard()
		}
	}
	for _, draft := range f.drafts {
		if draft != nil {
			draft.Discard()
		}
	}
}
