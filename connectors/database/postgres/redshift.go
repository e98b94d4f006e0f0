package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowdiff/rowdiff/connectors/database"
)

// checkPolicies looks for row-level security and masking on Redshift. Postgres itself refuses a read that its policies would cut short.
func (t *address) checkPolicies(ctx context.Context, opened database.Session, statement string) error {
	s, redshift := opened.(*session)
	if !redshift || t.filtered {
		return nil
	}
	catalog := database.Catalog{
		Policies: []string{
			`SELECT TRIM(relschema), TRIM(relname) FROM svv_rls_relation WHERE is_rls_on`,
			`SELECT TRIM(schema_name), TRIM(table_name), output_columns FROM svv_attached_masking_policy`,
		},
		Views: []string{`SELECT schemaname, viewname, definition FROM pg_catalog.pg_views WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`},
		// An error ends the transaction, and Redshift has no savepoints.
		Closed: func(err error) bool {
			const noSuchTable, noPrivilege = "42P01", "42501"
			var said *pgconn.PgError
			return errors.As(err, &said) && (said.Code == noSuchTable || said.Code == noPrivilege) &&
				s.conn.Exec(ctx, "ROLLBACK; "+beginRedshift).Close() == nil
		},
	}
	// Row-level security does not bind a superuser. Redshift cannot join this catalog to the others.
	if super, err := catalog.Entries(ctx, s, "SELECT usename FROM pg_catalog.pg_user WHERE usename = current_user AND usesuper"); err != nil {
		return err
	} else if len(super) > 0 {
		catalog.Policies = catalog.Policies[1:]
	}
	return catalog.Check(ctx, s, statement)
}
