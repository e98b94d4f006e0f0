package excel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

// cellRecord says where in the stream a cell is, or a run of them.
type cellRecord struct {
	row, column uint16
	at          uint32
}

// xlsSheet is the cells of a sheet in reading order, which the stream need not have.
type xlsSheet struct {
	cells  []cellRecord
	merged int64
	// calculated says that some formula has a result other than the empty string, which
	// is what libraries that cannot calculate write for them all.
	calculated bool
}

// The first byte of a formula's result, if its last two are all ones. Else it is a double.
const (
	stringResult = iota
	boolResult
	errorResult
	emptyResult
)

func specialResult(result uint64) (kind int, special bool) {
	return int(result & 0xFF), result>>48 == 0xFFFF
}

func (x *xls) index(sheet int) (*xlsSheet, error) {
	const worksheet = 0x0010
	r := &records{rest: x.data[min(x.starts[sheet], uint64(len(x.data))):]}
	if r.next() && (r.kind != recordBOF || r.field(4)>>16 != worksheet) {
		return nil, errors.New("the sheet is not where the workbook says")
	}
	s := &xlsSheet{}
	for depth := 1; depth > 0; {
		at := len(x.data) - len(r.rest)
		if !r.next() {
			return nil, r.err
		}
		switch {
		case r.kind == recordBOF: // A chart has a stream of its own, with copies of cells in it.
			depth++
		case r.kind == recordEOF:
			depth--
		case depth > 1:
		case r.kind == recordMergeCells:
			s.merged += int64(r.field(2))
		case holdsCells(r.kind):
			s.cells = append(s.cells, cellRecord{uint16(r.field(2)), uint16(r.field(2)), uint32(at)})
			if r.kind == recordFormula {
				r.skip(2)
				kind, special := specialResult(r.field(8))
				s.calculated = s.calculated || !special || kind != emptyResult
			}
		}
	}
	slices.SortFunc(s.cells, func(a, b cellRecord) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.column, b.column)) })
	return s, r.err
}

func holdsCells(kind int) bool {
	switch kind {
	case recordNumber, recordRK, recordMulRK, recordLabelSST, recordLabel, recordRString, recordBoolErr, recordFormula:
		return true
	}
	return false
}

func (x *xls) scan(ctx context.Context, sheet int, use func(*row) error) (merged int64, err error) {
	s, err := x.index(sheet)
	if err != nil {
		return 0, err
	}
	current := &row{}
	for i, c := range s.cells {
		if len(current.cells) > 0 && int(c.column) <= current.cells[len(current.cells)-1].column {
			return 0, fmt.Errorf("cell %s is there twice", cellName(int(c.row), int(c.column)))
		}
		r := records{rest: x.data[c.at:]}
		x.readCells(&r, current, s.calculated)
		if err := cmp.Or(r.err, x.env.Budget.CheckRow(x.name, int64(len(current.text)))); err != nil {
			return 0, fmt.Errorf("cell %s: %w", cellName(int(c.row), int(c.column)), err)
		}
		if i+1 < len(s.cells) && s.cells[i+1].row == c.row {
			continue
		}
		current.index, current.progress = int(c.row), float64(i+1)/float64(len(s.cells))
		if err := cmp.Or(context.Cause(ctx), use(current)); err != nil {
			return 0, err
		}
		current.reset(0)
	}
	return s.merged, nil
}

// readCells adds the cells of the next record to a row.
func (x *xls) readCells(r *records, to *row, calculated bool) {
	r.next()
	r.skip(2)
	column, style := r.int(2), r.int(2)
	switch r.kind {
	case recordNumber:
		x.addNumber(r, to, column, style, math.Float64frombits(r.field(8)))
	case recordRK:
		x.addNumber(r, to, column, style, packedNumber(r.field(4)))
	case recordMulRK:
		for x.addNumber(r, to, column, style, packedNumber(r.field(4))); len(r.body) > 2 && r.err == nil; {
			column, style = column+1, r.int(2)
			x.addNumber(r, to, column, style, packedNumber(r.field(4)))
		}
		if r.int(2) != column {
			r.fail(errors.New("a run of numbers does not end where it says"))
		}
	case recordLabelSST:
		text, err := x.strings.appendTo(to.text, r.int(4))
		r.fail(err)
		to.text = text
		to.addString(column)
	case recordLabel, recordRString:
		to.text = r.appendString(to.text, 2)
		to.addString(column)
	case recordBoolErr:
		code := r.int(1)
		addBoolOrError(r, to, column, code, r.int(1) != 0)
	case recordFormula:
		x.addResult(r, to, column, style, calculated)
	}
	if column >= mostColumns {
		r.fail(errors.New("it lies outside the sheet"))
	}
}

func (x *xls) addNumber(r *records, to *row, column, style int, f float64) {
	m, ok := x.styles.meaning(style)
	if !ok {
		r.fail(errors.New("its style is not there, so it may or may not be a date"))
	}
	to.addNumber(column, f, m, x.epoch1904)
}

// packedNumber reads an RK value: 30 bits of an integer or of the top of a double, which
// may be in hundredths.
func packedNumber(rk uint64) float64 {
	const hundredths, integer = 1, 2
	f := math.Float64frombits(rk &^ 3 << 32)
	if rk&integer != 0 {
		f = float64(int32(rk) >> 2)
	}
	if rk&hundredths != 0 {
		f /= 100
	}
	return f
}

func (x *xls) addResult(r *records, to *row, column, style int, calculated bool) {
	result := r.field(8)
	switch kind, special := specialResult(result); {
	case !special:
		x.addNumber(r, to, column, style, math.Float64frombits(result))
	case kind == boolResult || kind == errorResult:
		addBoolOrError(r, to, column, int(result>>16&0xFF), kind == errorResult)
	case kind == emptyResult && calculated:
		to.addString(column)
	case kind == emptyResult:
		to.add(column, value.SawText, placeholder)
	case kind == stringResult && toStringResult(r):
		to.text = r.appendString(to.text, 2)
		to.addString(column)
	default:
		to.add(column, 0, uncalculated)
	}
}

// toStringResult moves past the rest of a formula, and reports whether its text is next.
func toStringResult(r *records) bool {
	for r.next() && (r.kind == recordContinue || r.kind == recordShrFmla || r.kind == recordArray || r.kind == recordTable) {
	}
	return r.kind == recordString
}

func addBoolOrError(r *records, to *row, column, code int, isError bool) {
	if !isError {
		to.addBool(column, code != 0)
		return
	}
	name := errorName(code)
	if name == "" {
		r.fail(fmt.Errorf("it holds the unknown error %d", code))
	}
	to.text = append(to.text, name...)
	to.add(column, value.SawText, sure)
}

func errorName(code int) string {
	switch code {
	case 0x00:
		return "#NULL!"
	case 0x07:
		return "#DIV/0!"
	case 0x0F:
		return "#VALUE!"
	case 0x17:
		return "#REF!"
	case 0x1D:
		return "#NAME?"
	case 0x24:
		return "#NUM!"
	case 0x2A:
		return "#N/A"
	case 0x2B:
		return "#GETTING_DATA"
	}
	return ""
}
