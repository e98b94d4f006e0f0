package stream

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
)

// Fault holds the parts of an error that came of reading rows. What may quote the data is kept
// apart from rowdiff's own words, so that it can be withheld. See [Withhold].
type Fault struct {
	// Side is "source" or "target", if the error is placed by that and not by a file.
	Side string
	// Row counts from 1, and is 0 if it is not known. Key is the row's key, as it is shown.
	Row int64
	Key string
	// Column holds Value, which is written as it is shown. There may be a Value without a Column.
	Column, Value string
	// Problem is in rowdiff's own words, and quotes no row. It is empty if the error has no fault.
	Problem string
	// Before leads from the Problem to a Value that has no Column.
	Before string
	// Detail is the words of a library or a server, which may quote anything.
	Detail string
}

// ConnectorError returns the fault as a failure to read or write something at a place.
func (f Fault) ConnectorError(place, fix string) *ConnectorError {
	return &ConnectorError{Place: place, Cause: f.cause(), Fix: fix, Fault: f}
}

// ConfigError returns the fault as one that a change of the configuration would mend.
func (f Fault) ConfigError(place, fix string) *ConfigError {
	return &ConfigError{Place: place, Cause: f.cause(), Fix: fix, Fault: f}
}

// IntegrityError returns the fault as one in the rows of its Side.
func (f Fault) IntegrityError(fix string) *DataIntegrityError {
	place := f.Side
	if f.Row > 0 {
		place += fmt.Sprintf(" row %d", f.Row)
	}
	if f.Key != "" {
		place += " at " + f.Key
	}
	return &DataIntegrityError{Place: place, Cause: f.cause(), Fix: fix, Fault: f}
}

// Wrapping is ConnectorError for a fault whose Detail is another error.
func (f Fault) Wrapping(err error, place, fix string) *ConnectorError {
	f.Detail = err.Error()
	failure := f.ConnectorError(place, fix)
	failure.Err = err
	return failure
}

func (f Fault) cause() string {
	cause := f.Problem
	if f.Column != "" {
		cause = fmt.Sprintf("column %q holds %s, %s", f.Column, cmp.Or(f.Value, "a value"), f.Problem)
	} else if f.Value != "" {
		cause += cmp.Or(f.Before, ": ") + f.Value
	}
	if f.Detail != "" {
		cause += ": " + f.Detail
	}
	return cause
}

// Withhold lets hide clear or replace the fields of an error's fault, and returns the error in new words.
// That error wraps nothing. An error without a fault, or whose fault is left alone, is returned as it is.
func Withhold(err error, hide func(*Fault)) error {
	before, _ := FaultOf(err)
	f := before
	if f.Problem != "" {
		hide(&f)
	}
	if f == before {
		return err
	}
	if e, ok := errors.AsType[*ConfigError](err); ok {
		return f.ConfigError(e.Place, e.Fix)
	}
	if e, ok := errors.AsType[*ConnectorError](err); ok {
		return f.ConnectorError(e.Place, e.Fix)
	}
	e, _ := errors.AsType[*DataIntegrityError](err)
	return f.IntegrityError(e.Fix)
}

// FaultOf returns an error's fault, and reports whether it has one.
func FaultOf(err error) (f Fault, found bool) {
	if e, ok := errors.AsType[*ConfigError](err); ok {
		f = e.Fault
	} else if e, ok := errors.AsType[*ConnectorError](err); ok {
		f = e.Fault
	} else if e, ok := errors.AsType[*DataIntegrityError](err); ok {
		f = e.Fault
	}
	return f, f.Problem != ""
}

var partitionFolder = regexp.MustCompile(`([^/\\\s"=]+)=[^/\\\n]*([/\\])`)

// HideFolders puts something in place of the values that a partitioned table has in the names of its
// folders, in any text that names files. hides is asked about each column.
func HideFolders(text, shown string, hides func(column string) bool) string {
	return partitionFolder.ReplaceAllStringFunc(text, func(folder string) string {
		parts := partitionFolder.FindStringSubmatch(folder)
		if name, _ := url.PathUnescape(parts[1]); hides(name) {
			return parts[1] + "=" + shown + parts[2]
		}
		return folder
	})
}
