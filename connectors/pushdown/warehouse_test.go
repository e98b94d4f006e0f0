//go:build full

package pushdown_test

import (
	"cmp"
	"testing"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/warehouse/bigquery"
	"github.com/rowdiff/rowdiff/connectors/warehouse/databricks"
	"github.com/rowdiff/rowdiff/connectors/warehouse/snowflake"
	"github.com/rowdiff/rowdiff/stream/value"
)

// warehouse is a real account, given as a source's YAML block without its type and table.
func warehouse(t *testing.T, name, block string) *engine {
	config, err := rowdiff.Parse("the environment", []byte("source: {type: "+name+", "+block+"}"))
	if err != nil {
		t.Fatal(err)
	}
	s, e := config.Source, &engine{name: name, source: config.Source, quote: "`"}
	var server *database.Server
	switch name {
	case "snowflake":
		e.unhex, e.quote = "HEX_DECODE_STRING(%s)", `"`
		server, err = snowflake.Server(snowflake.Settings{
			Account: s.Account, User: s.User, Role: s.Role, Warehouse: s.Warehouse, Database: s.Database, Schema: s.SchemaName,
			Password: s.Password, PrivateKeyPath: s.PrivateKeyPath, PrivateKeyPassphrase: s.PrivateKeyPassphrase,
		})
	case "databricks":
		e.unhex = "CAST(unhex(%s) AS STRING)"
		server, err = databricks.Server(databricks.Settings{Hostname: s.ServerHostname, HTTPPath: s.HTTPPath, AccessToken: s.AccessToken, Catalog: s.Catalog, Schema: s.SchemaName})
	default:
		e.unhex = "CAST(FROM_HEX(%s) AS STRING)"
		server, err = bigquery.Server(bigquery.Settings{
			Project: s.Project, Dataset: s.Dataset, Location: s.Location, CredentialsPath: s.CredentialsPath, MaximumBytesBilled: *cmp.Or(s.MaximumBytesBilled, new(int64)),
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	conn := database.NewConn(server, connectortest.Env(t))
	t.Cleanup(conn.Close)
	e.exec = func(t *testing.T, statement string) {
		cursor, err := conn.Query(t.Context(), "load", statement)
		if err == nil {
			err = cursor.Each(t.Context(), func([]value.Value) error { return nil })
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return e
}
