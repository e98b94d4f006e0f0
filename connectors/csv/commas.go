package csv

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

var (
	commaNumber = regexp.MustCompile(`^-?(0|[1-9]\d*),\d+([eE][-+]?\d+)?$`)
	// grouped is a number whose one mark may as well set off thousands.
	grouped = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
)

// findDecimalCommas decides which columns have decimal commas. Unless the option is set,
// it takes a column of such numbers in a file that commas do not separate.
func (t *table) findDecimalCommas(rows []record) {
	t.commas = make([]bool, len(t.names))
	sure, doubtful := false, -1
	for i := range t.names {
		var commas, sureCommas, surePoints, words bool
		for _, r := range rows {
			if i >= len(r.cells) || len(r.cells[i]) == 0 || slices.Contains(t.options.NullValues, string(r.cells[i])) {
				continue
			}
			switch cell := r.cells[i]; {
			case bytes.IndexByte(cell, ',') >= 0 && commaNumber.Match(cell):
				commas, sureCommas = true, sureCommas || !grouped.Match(cell)
			case value.ClassifyNumber(cell) == 0:
				words = true
			case bytes.IndexByte(cell, '.') >= 0:
				surePoints = surePoints || !grouped.Match(cell)
			}
		}
		if t.commas[i] = !surePoints || t.options.DecimalComma != nil; commas && !words && !surePoints {
			sure, doubtful = sure || sureCommas || t.separator == ';', i
		}
	}
	switch option := t.options.DecimalComma; {
	case option != nil && *option:
	case option == nil && sure && t.separator != ',':
		t.notes = append(t.notes, "decimal commas")
	default:
		if clear(t.commas); option == nil && doubtful >= 0 && t.separator != ',' {
			t.warnings = append(t.warnings, fmt.Sprintf(
				"has numbers in column %q whose comma may mark decimals or thousands, so they were read as text; set the option decimal_comma",
				t.names[doubtful]))
		}
	}
}
