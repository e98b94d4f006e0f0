//go:build full && !linux

package duckdb

import "os"

// lockForReading leaves the locking to DuckDB.
func lockForReading(*os.File) bool { return true }
