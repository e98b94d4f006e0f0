//go:build full

package duckdb_test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
)

func TestWriterAndReaderExcludeEachOther(t *testing.T) {
	path := file(t, "CREATE TABLE t AS SELECT 1 AS a")
	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	// This kind of lock is to the process as another process's would be.
	lock := func() error { return unix.FcntlFlock(writer.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}) }

	slower, err := database.Open(t.Context(), server(t, path), database.Relation{Table: "t"}, connectortest.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	shows(t, server(t, path), "FROM t", "Int32: 1")
	if lock() == nil {
		t.Error("a writer got the file once one of its two readers had closed it")
	}
	if _ = slower.Close(); lock() != nil {
		t.Error("the file is still locked")
	}
	fails(t, server(t, path), "FROM t", "open for writing")
}
