//go:build full

package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

// views has the tables that read other tables.
const views = `SELECT database, name, create_table_query FROM system.tables WHERE engine IN ('View', 'MaterializedView', 'Distributed', 'Merge', 'Buffer')`

// filteredTables lists the tables with row policies, apart from those where the policies let some
// names see every row. A user for whom a table has no policy may see all of its rows, or none.
func filteredTables(names string) string {
	applies := fmt.Sprintf(`(hasAny(apply_to_list, %s) OR apply_to_all AND NOT hasAny(apply_to_except, %[1]s))`, names)
	filtered := fmt.Sprintf(`(SELECT database, table FROM system.row_policies WHERE isNotNull(select_filter) GROUP BY database, table
		HAVING countIf(%s AND NOT is_restrictive AND %s) = 0 OR countIf(%[1]s AND is_restrictive AND NOT %[2]s) > 0)`,
		applies, `(ifNull(select_filter, '') IN ('1', 'true', '1 = 1'))`)
	// A policy that names no table is for the whole database.
	return fmt.Sprintf(`SELECT database, name FROM system.tables WHERE (database, name) IN %s OR (database, '') IN %[1]s`, filtered)
}

// check refuses a statement that reads a table which could leave rows out without an error.
func (a *address) check(ctx context.Context, opened database.Session, statement string) error {
	if s := opened.(*session); s.tablesMaySkip && !database.Mentions(statement, skipShards) {
		skipping := database.Catalog{Views: []string{views}, Closed: closed, Policies: []string{
			`SELECT database, name FROM system.tables WHERE engine = 'Distributed' AND match(engine_full, '` + skipShards + ` = [^0f]')`,
		}}
		if table, err := skipping.Find(ctx, s, statement); err != nil {
			return err
		} else if table != nil {
			return &stream.ConnectorError{
				Cause: fmt.Sprintf("%s.%s sets %s, which can leave rows out, and this session cannot override it", table.Schema, table.Name, skipShards),
				Fix:   "set it to 0 in the user's profile, or write a query that ends with SETTINGS " + skipShards + " = 0",
			}
		}
	}
	if a.filtered {
		return nil
	}
	catalog := database.Catalog{Policies: []string{"SELECT database, table FROM system.masking_policies"}, Views: []string{views}, Closed: closed}
	// A server without row policies lacks the functions that name the user, too.
	if some, err := catalog.Entries(ctx, opened, "SELECT database FROM system.row_policies LIMIT 1"); err != nil {
		return err
	} else if len(some) > 0 {
		catalog.Policies = append(catalog.Policies, filteredTables(a.names))
	}
	return catalog.Check(ctx, opened, statement)
}

// closed knows the errors for an unknown table, and for a missing grant.
func closed(err error) bool {
	var said exception
	return errors.As(err, &said) && closedCodes.MatchString(string(said))
}

var closedCodes = regexp.MustCompile(`^Code: (60|497)\b`)
