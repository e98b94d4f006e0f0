package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Unreadable turns a decoder's error into one that names the input and the format
// it was read as. An error that is already the pipeline's own is returned as it is.
func Unreadable(name, format string, err error) error {
	var connector *stream.ConnectorError
	var config *stream.ConfigError
	switch {
	case errors.As(err, &connector):
		return connector
	case errors.As(err, &config):
		return config
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		failure := CutShort(format).ConnectorError(name, "check that whatever wrote or copied it finished")
		failure.Err = err
		return failure
	}
	return stream.Fault{Problem: "cannot be read as " + format}.Wrapping(err, name, "export it again if it is damaged, or set format if it is something else")
}

// CutShort is the fault of an input that ends where its format does not allow it to.
func CutShort(format string) stream.Fault {
	return stream.Fault{Problem: "the " + format + " data is cut short"}
}

// CheckColumns refuses a table with more columns than a run can hold.
func CheckColumns(name string, columns int) error {
	if columns <= value.MaxColumns {
		return nil
	}
	return &stream.ConnectorError{
		Place: name,
		Cause: fmt.Sprintf("has more than %d columns, which is the limit", value.MaxColumns),
		Fix:   "check that it is read in the right format, or export fewer columns",
	}
}

// CheckColumns is like the function, and also refuses a table that is too wide to open within the memory limit.
func (e *Env) CheckColumns(name string, columns int) error {
	return cmp.Or(CheckColumns(name, columns), e.Budget.CheckFields(name, columns))
}

// CheckDepth refuses a value or type that nests too deep.
func CheckDepth(place string, depth int) error {
	if depth <= value.MaxDepth {
		return nil
	}
	return &stream.ConnectorError{
		Place: place,
		Cause: fmt.Sprintf("has values nested more than %d deep, which is the limit", value.MaxDepth),
		Fix:   "flatten them, or export them as text",
	}
}
