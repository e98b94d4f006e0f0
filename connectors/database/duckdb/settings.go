// Package duckdb reads DuckDB files and MotherDuck databases through an embedded DuckDB,
// which only the full build has. It is internal to rowdiff.
//
// Each session is a DuckDB instance of its own, with its own share of the memory limit.
// A result is fetched a chunk at a time, and the chunk's vectors are read in place.
package duckdb

// Settings name a database, and bound the instance that reads it.
type Settings struct {
	// Database is a file's path, ":memory:", or md:name.
	Database string
	// Token is MotherDuck's. If it is empty, it is taken from the environment.
	Token string
	// Memory is DuckDB's memory limit in bytes.
	Memory int64
	// Confined keeps statements from any other file, and from changing a setting.
	Confined bool
}
