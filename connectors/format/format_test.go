package format

import (
	"bytes"
	"os"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/storage/file"
)

func TestOldArrowStreamIsKnownBySuffixAndByContent(t *testing.T) {
	const path = "arrow/testdata/small-legacy.arrows"
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ path, stdin, want string }{
		{path, "", "arrow"}, {"-", string(old), "arrow"}, {"-", "date,id\n1,2\n", "csv"},
	} {
		table, err := file.Open(t.Context(), &file.Spec{
			Path: c.path, Options: &connectors.FileOptions{}, Formats: All(), Pipes: &file.Pipes{Stdin: bytes.NewBufferString(c.stdin)},
		}, connectortest.Env(t))
		if err != nil {
			t.Fatal(err)
		}
		rows, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
		if got := table.Info().Format; got != c.want || err != nil || len(rows) == 0 {
			t.Errorf("%s: got %d rows of %s, %v", c.path, len(rows), got, err)
		}
		_ = table.Close()
	}
}
