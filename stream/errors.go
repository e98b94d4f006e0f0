package stream

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stream/value"
)

// ConfigError is a fault in the configuration, or in its fit to the columns.
type ConfigError struct {
	Place string // such as rowdiff.yaml:14; may be empty
	Cause string
	Fix   string // may be empty
}

func (e *ConfigError) Error() string { return sentence(e.Place, e.Cause, e.Fix) }

// ConnectorError is a failure to read or write anything.
type ConnectorError struct {
	Place string // the file or folder, with the line where it has one
	Cause string
	Fix   string
	Err   error // the underlying error, if any; Cause already describes it
}

func (e *ConnectorError) Error() string { return sentence(e.Place, e.Cause, e.Fix) }

func (e *ConnectorError) Unwrap() error { return e.Err }

// DataIntegrityError is a fault in the rows: repeated keys, or a value that will not cast.
type DataIntegrityError struct {
	Place string // the side, with the row where there is one
	Cause string
	Fix   string
}

func (e *DataIntegrityError) Error() string { return sentence(e.Place, e.Cause, e.Fix) }

func sentence(place, cause, fix string) string {
	if place != "" {
		cause = place + ": " + cause
	}
	if fix != "" {
		cause += "; " + fix
	}
	return cause
}

// Bare returns the cause of a file error without the operation and the path, for
// a message that names the place itself.
func Bare(err error) error {
	var path *fs.PathError
	if errors.As(err, &path) {
		return path.Err
	}
	return err
}

// QuoteNames lists names for a message, quoted, and cut short when there are many.
func QuoteNames(names []string) string {
	const most, longest = 20, 80
	quoted := make([]string, 0, most+1)
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, fmt.Sprintf("%.*q", longest, name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// Nearest returns the candidate that the fewest edits turn name into. There must be one.
func Nearest(name string, candidates []string) string {
	from := []rune(strings.ToLower(name))
	var edits value.Edits
	distance := func(candidate string) int {
		to := []rune(strings.ToLower(candidate))
		return edits.Distance(from, to, len(from)+len(to))
	}
	return slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
}
