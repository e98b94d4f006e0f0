package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// checkText refuses a statement with text that the server would change on its way to UTF-8. It
// sends ? for each byte that a character set leaves undefined, and one character for two codes.
// Only a result in a set that has such codes is searched for them.
func checkText(ctx context.Context, session database.Session, statement string) error {
	subquery := "(" + strings.TrimRight(statement, "; \t\r\n") + "\n)"
	fromNoRows := " FROM (" + subquery + " LIMIT 0) AS q"
	names, err := textColumns(ctx, session, "SELECT *"+fromNoRows)
	if err != nil && unlessRefused(err) == nil {
		// MariaDB takes no WITH in bare brackets. This form is second because a server may run a query of one row to plan it.
		fromNoRows = " FROM (SELECT * FROM " + subquery + " AS p LIMIT 0) AS q"
		names, err = textColumns(ctx, session, "SELECT *"+fromNoRows)
	}
	if len(names) == 0 {
		return unlessRefused(err)
	}
	var list []string
	for _, name := range names {
		list = append(list, "CHARSET(MIN("+quote(name)+"))")
	}
	sets, err := database.Texts(ctx, session, "SELECT "+strings.Join(list, ", ")+fromNoRows)
	if len(sets) == 0 {
		return unlessRefused(err)
	}
	var tests string
	for i, set := range sets[0] {
		if !slices.Contains([]string{"utf8mb4", "utf8mb3", "utf8", "utf16", "utf16le", "utf32", "ucs2", "latin1", "binary"}, set) {
			tests += fmt.Sprintf(" WHEN CAST(%s AS BINARY) <> CAST(CONVERT(CONVERT(%[1]s USING utf8mb4) USING %s) AS BINARY) THEN %d", quote(names[i]), quote(set), i)
		}
	}
	if tests == "" {
		return nil
	}
	found, err := database.Texts(ctx, session, fmt.Sprintf("SELECT CASE%s END FROM %s AS q WHERE CASE%[1]s END IS NOT NULL LIMIT 1", tests, subquery))
	if len(found) == 0 {
		return err
	}
	i, _ := value.ParseInt([]byte(found[0][0])) // It is one of the numbers above.
	ambiguity := sqldriver.Ambiguity{
		Cause: "has a code that " + sets[0][i] + " leaves undefined, or the rarer of two codes for one character, so it cannot be told from other text",
		Fix:   "select CAST(the column AS BINARY) in a query to compare its bytes, or CONVERT(the column USING utf8mb4) to accept the loss",
	}
	return ambiguity.Refusal("", names[i])
}

// unlessRefused drops the server's own error. The statement is then no subquery, or it is wrong and will say so itself.
func unlessRefused(err error) error {
	if refusal := (*client.MySQLError)(nil); errors.As(err, &refusal) {
		return nil
	}
	return err
}

// textColumns returns the names of the text columns of a statement that yields no rows.
func textColumns(ctx context.Context, session database.Session, statement string) (names []string, _ error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if err := result.Read(nil, func(b *stream.Batch) error {
		b.Release()
		return nil
	}); err != nil {
		return nil, err
	}
	for _, column := range result.Columns() {
		if column.Type.Kind == value.Text {
			names = append(names, column.Name)
		}
	}
	return names, nil
}
