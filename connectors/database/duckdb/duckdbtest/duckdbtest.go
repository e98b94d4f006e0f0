//go:build full

// Package duckdbtest writes DuckDB files for tests. It is internal to rowdiff.
package duckdbtest

import (
	"testing"

	duck "github.com/duckdb/duckdb-go-bindings"
)

// Exec runs some statements in UTC on a file, which is created if it is missing.
// No session may have the file open.
func Exec(tb testing.TB, path, sql string) {
	tb.Helper()
	var (
		config   duck.Config
		instance duck.Database
		conn     duck.Connection
		result   duck.Result
		message  string
	)
	duck.CreateConfig(&config)
	defer duck.DestroyConfig(&config)
	duck.SetConfig(config, "autoinstall_known_extensions", "false")
	duck.SetConfig(config, "storage_compatibility_version", "latest") // Older files cannot hold a VARIANT.
	if duck.OpenExt(path, &instance, config, &message) == duck.StateError {
		tb.Fatal(message)
	}
	defer duck.Close(&instance)
	if duck.Connect(instance, &conn) == duck.StateError {
		tb.Fatal("cannot connect to " + path)
	}
	defer duck.Disconnect(&conn)
	defer duck.DestroyResult(&result)
	if duck.Query(conn, "SET TimeZone = 'UTC'; "+sql, &result) == duck.StateError {
		tb.Fatal(duck.ResultError(&result))
	}
}
