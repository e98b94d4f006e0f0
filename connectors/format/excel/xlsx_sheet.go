package excel

import (
	"bytes"
	"context"
	"errors"
	"fmt"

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
			switch string(s.name) {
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
	for _, a := range r.attributes {
		if string(a.name) == "r" {
			number, valid := parseCount(a.value)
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

// cellType is a cell's t attribute.
type cellType uint8

const (
	numberCell cellType = iota
	sharedCell
	stringCell
	inlineCell
	boolCell
	errorCell
	isoCell
	unknownCell
)

func cellTypeOf(name []byte) cellType {
	switch string(name) {
	case "n", "":
		return numberCell
	case "s":
		return sharedCell
	case "str":
		return stringCell
	case "inlineStr":
		return inlineCell
	case "b":
		return boolCell
	case "e":
		return errorCell
	case "d":
		return isoCell
	}
	return unknownCell
}

func (r *sheetReader) readAttributes(rowPlaced bool) (t cellType, style int) {
	column, ok := r.column+1, true
	for _, a := range r.attributes {
		valid := true
		switch string(a.name) {
		case "r":
			var index int
			if index, column, valid = parseCellName(a.value); valid && !rowPlaced {
				r.row.index = index
			}
			valid = valid && index == r.row.index
		case "s":
			style, valid = parseCount(a.value)
			valid = valid || len(a.value) == 0
		case "t":
			t = cellTypeOf(a.value)
		}
		ok = ok && valid
	}
	if !ok || t == unknownCell || column <= r.column || column >= mostColumns {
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
		switch string(r.name) {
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
	case valued && (t == stringCell || t == inlineCell && len(r.stored) > 0):
		r.row.text = append(r.row.text, unescape(r.stored, 0)...)
		r.row.addString(r.column)
	case len(trimmed) > 0:
		r.addStored(t, style, trimmed)
		if formula && r.book.stale && t == numberCell && string(trimmed) == "0" && r.err == nil {
			r.row.cells[len(r.row.cells)-1].doubt = placeholder
		}
	case formula:
		r.row.add(r.column, 0, uncalculated)
	}
	r.fail(r.budget.CheckRow(r.place, int64(len(r.row.text))))
}

func (r *sheetReader) addStored(t cellType, style int, stored []byte) {
	ok := true
	switch t {
	case sharedCell:
		var index int
		var err error
		index, ok = parseCount(stored)
		r.row.text, err = r.book.strings.appendTo(r.row.text, index)
		r.fail(err)
		r.row.addString(r.column)
	case boolCell:
		var truth bool
		if truth, ok = value.ParseBool(stored); !ok {
			truth, ok = string(stored) == "1", string(stored) == "1" || string(stored) == "0"
		}
		r.row.addBool(r.column, truth)
	case errorCell:
		r.row.text = append(r.row.text, stored...)
		r.row.add(r.column, value.SawText, sure)
	case isoCell:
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
