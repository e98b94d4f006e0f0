//go:build full

package oracle

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sijms/go-ora/v2/network"

	"github.com/rowdiff/rowdiff/connectors/database"
)

// The server sends an empty LOB as it does NULL. So the length of each LOB is selected too, after
// the other columns, and under this name followed by the LOB's place.
const lengthOf = "rowdiff length of "

// lobLengths returns what to select besides the described columns.
func (s *session) lobLengths(ctx context.Context, from string) (list []string, _ error) {
	for i, meta := range s.described {
		native, length := nativeName(meta.Native), "LENGTH("+quote(meta.Name)+")"
		if native == "BLOB" {
			// The driver has one name for BLOB and for LONG RAW, which has no length and is never empty.
			_, err := database.Texts(ctx, s.Session, "SELECT "+length+from+" WHERE 1 = 0")
			if said := (*network.OracleError)(nil); errors.As(err, &said) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		if native == "BLOB" || native == "CLOB" {
			list = append(list, fmt.Sprintf(`%s AS "%s%d"`, length, lengthOf, i))
		}
	}
	return list, nil
}

// lobResult hides the lengths in a result, and uses them to tell an empty LOB from NULL.
type lobResult struct {
	// names are the columns that are not lengths, and places has the LOB of each length.
	names  []string
	places []int
	wide   []driver.Value
}

func lobsOf(names []string) *lobResult {
	l := &lobResult{names: names, wide: make([]driver.Value, len(names))}
	for i, name := range names {
		digits, isLength := strings.CutPrefix(name, lengthOf)
		if place, err := strconv.Atoi(digits); isLength && err == nil && place >= 0 && place < i-len(l.places) {
			l.places = append(l.places, place)
		}
	}
	l.names = names[:len(names)-len(l.places)]
	return l
}

// next has the driver read a row with its lengths, and returns it without them.
func (l *lobResult) next(read func([]driver.Value) error, row []driver.Value) error {
	if err := read(l.wide); err != nil {
		return err
	}
	copy(row, l.wide)
	for i, place := range l.places {
		if row[place] == nil && l.wide[len(l.names)+i] != nil {
			row[place] = ""
		}
	}
	return nil
}
