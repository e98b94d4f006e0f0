package sqldriver

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Ambiguity is why a cell may stand for more than one stored value. Cause follows the column's name.
type Ambiguity struct{ Cause, Fix string }

// Refusal is the error for a column that has such a cell.
func (a *Ambiguity) Refusal(place, column string) *stream.ConnectorError {
	return &stream.ConnectorError{Place: place, Cause: fmt.Sprintf("column %q %s", column, a.Cause), Fix: a.Fix}
}

// unambiguousResult is a result that ends at the first ambiguous cell.
type unambiguousResult struct {
	*result
	found  *Ambiguity
	column string
}

func vet(r *result) *unambiguousResult {
	v := &unambiguousResult{result: r}
	for i, c := range r.columns {
		if c.Ambiguous == nil {
			continue
		}
		r.columns[i].Convert = func(dst []byte, t *value.Type, cell driver.Value) ([]byte, bool) {
			out, fits := c.Convert(dst, t, cell)
			if found := c.Ambiguous(cell, out[len(dst):]); found != nil {
				v.found, v.column = found, c.Name
				return out, false
			}
			return out, fits
		}
	}
	return v
}

func (v *unambiguousResult) Read(columns []connectors.Column, emit connectors.Emit) error {
	err := v.result.Read(columns, emit)
	if misfit := (*stream.ConnectorError)(nil); v.found != nil && errors.As(err, &misfit) {
		return v.found.Refusal(misfit.Place, v.column)
	}
	return err
}

// Mixture watches a column that is read as text, and may hold values of any type.
type Mixture struct {
	// typed and texts have a bit for each kind of spelling that was met in other values, and in text.
	typed, texts uint8
}

// Add notes how a value is spelled. It reports whether the column has now held both a value
// that is not text and text that is spelled like one of its kind, such as 1 and '2'.
func (m *Mixture) Add(spelled []byte, isText bool) bool {
	var kind uint8
	switch {
	case value.ClassifyNumber(spelled) != 0:
		kind = 1
	case string(spelled) == "true", string(spelled) == "false":
		kind = 2
	case bytes.HasPrefix(spelled, []byte("X'")), bytes.HasPrefix(spelled, []byte("0x")):
		kind = 4
	case len(spelled) >= len("2006-01-02 15:04:05.0000000") && spelled[4] == '-' && spelled[10] == ' ' && spelled[19] == '.':
		kind = 8
	}
	if isText {
		m.texts |= kind
	} else {
		m.typed |= kind
	}
	return m.typed&m.texts != 0
}
