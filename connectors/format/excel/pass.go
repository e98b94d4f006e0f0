package excel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// pass is one reading of the rows that are data.
type pass struct {
	*table
	// use takes each of them. It ends the pass early by returning errEnough.
	use func(*row) error
	// next is the sheet's row after the latest that was used.
	next     int
	rowsLeft int
	blank    int64
	// doubtful counts the cells that have each doubt, and firstDoubtful names the first.
	doubtful      [doubts]int64
	firstDoubtful [doubts]string
}

// eachRow passes the rows of the table to use, and reports whether it took them all.
func (t *table) eachRow(ctx context.Context, use func(*row) error) (whole bool, err error) {
	p := &pass{table: t, use: use, next: t.firstRow, rowsLeft: math.MaxInt}
	if t.options.NRows != nil {
		p.rowsLeft = *t.options.NRows
	}
	var merged int64
	if p.rowsLeft > 0 {
		merged, err = t.book.scan(ctx, t.sheet, p.take)
	}
	if err != nil && !errors.Is(err, errEnough) {
		return false, err
	}
	whole = err == nil || p.rowsLeft == 0
	p.describe(merged)
	return whole, nil
}

func (p *pass) take(r *row) error {
	if r.index < p.firstRow || r.index > p.area.bottom {
		return nil
	}
	if p.named != nil {
		r.cells = slices.DeleteFunc(r.cells, func(c cell) bool { return c.column < p.area.left || c.column > p.area.right })
	}
	for i := range r.cells {
		if c := &r.cells[i]; c.doubt != sure {
			if p.doubtful[c.doubt]++; p.doubtful[c.doubt] == 1 {
				p.firstDoubtful[c.doubt] = cellName(r.index, c.column)
			}
		}
	}
	// In a single column, or without a key, an empty row before the last value is a row of NULLs.
	keep := len(p.columns) == 1 || p.env.KeepEmptyRows
	if r.blank() && (!keep || len(r.cells) == 0 || p.field(r.cells[0].column) < 0) {
		return nil
	}
	if !keep {
		p.blank, p.next = p.blank+int64(r.index-p.next), r.index
	}
	for p.next < r.index {
		if err := p.give(&row{index: p.next, progress: r.progress}); err != nil {
			return err
		}
	}
	return p.give(r)
}

func (p *pass) give(r *row) error {
	p.next, p.rowsLeft = r.index+1, p.rowsLeft-1
	if err := p.use(r); err != nil || p.rowsLeft > 0 {
		return err
	}
	return errEnough
}

// describe says what was detected and skipped.
func (p *pass) describe(merged int64) {
	notes, warnings := p.describeChoice()
	layoutNotes, layoutWarnings := p.describeLayout()
	notes, warnings = append(notes, layoutNotes...), append(warnings, layoutWarnings...)
	if p.blank > 0 {
		notes = append(notes, stream.Count(p.blank, "row")+" with no value skipped")
	}
	if merged > 0 && p.named == nil {
		notes = append(notes, stream.Count(merged, "merged range")+" with the value in the first cell")
	}
	if n := p.doubtful[placeholder]; n > 0 {
		warnings = append(warnings, fmt.Sprintf("has %s, the first in %s, whose saved result may be a placeholder; %s",
			stream.Count(n, "formula"), p.firstDoubtful[placeholder], recalculate))
	}
	if n := p.doubtful[before1900]; n > 0 {
		warnings = append(warnings, fmt.Sprintf("has %s before 1900, the first in %s, which some programs count a day later",
			stream.Count(n, "date"), p.firstDoubtful[before1900]))
	}
	p.info.Notes, p.info.Warnings = notes, warnings
}

// survey gathers the columns and their evidence from about limit bytes of cells.
func (t *table) survey(ctx context.Context, limit int64) error {
	whole, err := t.eachRow(ctx, func(r *row) error {
		for i := range r.cells {
			c := &r.cells[i]
			if t.field(c.column) < 0 {
				if c.empty() {
					continue
				}
				t.widen(c.column, r.lastFilled())
			}
			if field := &t.info.Fields[t.field(c.column)]; field.Untyped {
				field.Seen |= c.spelling
			}
		}
		if limit -= int64(r.size()); limit < 0 {
			return errEnough
		}
		return nil
	})
	t.info.Partial = !whole
	if err != nil {
		return connectors.Unreadable(t.info.Name, "excel", err)
	}
	return nil
}

const recalculate = "open the workbook in a spreadsheet program and save it, so that its formulas are calculated"

func (t *table) place(r *row, c *cell) string {
	return fmt.Sprintf("%s, cell %s!%s", t.info.Name, t.book.sheets()[t.sheet].name, cellName(r.index, c.column))
}

func (t *table) noResult(r *row, c *cell) error {
	return &stream.ConnectorError{Place: t.place(r, c), Cause: "holds a formula that was saved without its result", Fix: recalculate}
}
