package excel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

// sheetReader turns the XML of a worksheet into rows. The row stream of excelize gives neither a
// cell's type nor its style, and takes a sheet that is cut short for a whole one.
type sheetReader struct {
	*scanner
	book *xlsx
	row  row
	// above and column are the row before this one and the latest cell's column, or -1.
	above, column int
	stored        []byte
}

// The depths of a worksheet's elements.
const (
	inSheet = 1 + iota
	inData
	inRow
	inCell
)

func (x *xlsx) scan(ctx context.Context, sheet int, use func(*row) error) (merged int64, err error) {
	part := x.sheetParts[sheet]
	err = x.read(ctx, part, "worksheet", func(s *scanner) {
		r := &sheetReader{scanner: s, book: x, above: -1}
		size, found := float64(x.parts[partKey(part)].UncompressedSize64), false
		for s.child(inSheet) {
			switch s.tag.Name.Local {
			case "sheetData":
				for found = true; s.child(inData) && r.readRow(); {
					r.row.progress = min(1, float64(s.taken)/size)
					s.fail(use(&r.row))
				}
			case "mergeCells":
				for s.child(inData) {
					merged++
				}
			}
		}
		if !found {
			s.fail(errors.New("the sheet has no list of rows"))
		}
	})
	return merged, err
}

func (r *sheetReader) damaged(what string) {
	r.fail(fmt.Errorf("cell %s %s", cellName(r.row.index, max(0, r.column)), what))
}

// readRow reads the row that has just started. A row or cell that does not say where it
// is follows the one before.
func (r *sheetReader) readRow() bool {
	r.row.reset(r.above + 1)
	r.column = -1
	placed, ok := false, r.is("row")
	for _, a := range r.tag.Attr {
		if a.Name == (xml.Name{Local: "r"}) {
			number, valid := parseCount([]byte(a.Value))
			r.row.index, placed, ok = number-1, true, ok && valid
		}
	}
	for ok && r.child(inRow) {
		if r.is("c") {
			r.readCell(placed)
			placed = true
		} else {
			ok = r.is("extLst") // Anything else could hide cells.
		}
	}
	if !ok || r.row.index <= r.above || r.row.index > r.above+mostRows {
		r.fail(fmt.Errorf("what follows row %d is malformed or out of order", r.above+1))
	}
	r.above = r.row.index
	return r.err == nil
}

// readAttributes returns a cell's type as the format spells it, and its style.
func (r *sheetReader) readAttributes(rowPlaced bool) (t string, style int) {
	t = "n"
	column, ok := r.column+1, true
	for _, a := range r.tag.Attr {
		valid := true
		switch a.Name {
		case xml.Name{Local: "r"}:
			var index int
			if index, column, valid = parseCellName(a.Value); valid && !rowPlaced {
				r.row.index = index
			}
			valid = valid && index == r.row.index
		case xml.Name{Local: "s"}:
			style, valid = parseCount([]byte(a.Value))
			valid = valid || a.Value == ""
		case xml.Name{Local: "t"}:
			t = cmp.Or(a.Value, t)
			valid = slices.Contains([]string{"n", "s", "str", "inlineStr", "b", "e", "d"}, t)
		}
		ok = ok && valid
	}
	if !ok || column <= r.column || column >= mostColumns {
		r.column++
		r.damaged("is malformed or out of order")
	}
	r.column = column
	return t, style
}

func (r *sheetReader) readCell(rowPlaced bool) {
	t, style := r.readAttributes(rowPlaced)
	var formula, inline, valued bool
	for r.stored = r.stored[:0]; r.child(inCell); {
		switch r.tag.Name.Local {
		case "f":
			formula = true
		case "v":
			if valued {
				r.damaged("has two values")
			}
			r.stored, valued = r.appendText(r.stored), true
		case "is":
			r.row.text, inline = r.appendString(r.row.text), true
		}
	}
	switch trimmed := bytes.TrimSpace(r.stored); {
	case r.err != nil:
	case inline:
		r.row.addString(r.column)
	case valued && (t == "str" || t == "inlineStr" && len(r.stored) > 0):
		r.row.text = append(r.row.text, unescape(r.stored, 0)...)
		r.row.addString(r.column)
	case len(trimmed) > 0:
		r.addStored(t, style, trimmed)
		if formula && r.book.stale && t == "n" && string(trimmed) == "0" && r.err == nil {
			r.row.cells[len(r.row.cells)-1].doubt = placeholder
		}
	case formula:
		r.row.add(r.column, 0, uncalculated)
	}
	r.fail(r.budget.CheckRow(r.place, int64(len(r.row.text))))
}

func (r *sheetReader) addStored(t string, style int, stored []byte) {
	ok := true
	switch t {
	case "s":
		var index int
		var err error
		index, ok = parseCount(stored)
		r.row.text, err = r.book.strings.appendTo(r.row.text, index)
		r.fail(err)
		r.row.addString(r.column)
	case "b":
		var truth bool
		if truth, ok = value.ParseBool(stored); !ok {
			truth, ok = string(stored) == "1", string(stored) == "1" || string(stored) == "0"
		}
		r.row.addBool(r.column, truth)
	case "e":
		r.row.text = append(r.row.text, stored...)
		r.row.add(r.column, value.SawText, sure)
	case "d":
		r.row.addISO(r.column, stored)
	default:
		m, styled := r.book.styles.meaning(style)
		if !styled {
			r.damaged("has a style that is not there, so it may or may not be a date")
		}
		var f float64
		f, ok = value.ParseFloat(stored, 64)
		r.row.addNumber(r.column, f, m, r.book.epoch1904)
	}
	if !ok {
		r.damaged("holds a value that is not of its type")
	}
}
