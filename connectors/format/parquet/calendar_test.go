package parquet

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
)

func TestSparksOldCalendar(t *testing.T) {
	written := []string{"0001-01-01 00:00:00", "1000-03-01 12:00:00.123", "1582-10-04 23:59:59", "1582-10-15 00:00:00", "1850-06-01 01:02:03", "2020-01-01 00:00:00"}
	for _, name := range []string{"int96", "micros", "millis", "zoned"} {
		data, err := os.ReadFile("testdata/spark/" + name + ".parquet")
		if err != nil {
			t.Fatal(err)
		}
		table, err := Open(t.Context(), connectortest.Bytes(data), nil, connectortest.Env(t))
		if err != nil {
			t.Fatal(err)
		}
		req := connectortest.Request(table)
		if name == "zoned" {
			if _, err := connectortest.Rows(t.Context(), table, req); !strings.Contains(fmt.Sprint(err), `input: column "ts" holds a timestamp before 1900`) {
				t.Errorf("%s: got %v", name, err)
			}
			req.Columns = slices.Delete(req.Columns, 1, 2)
		}
		rows, err := connectortest.Rows(t.Context(), table, req)
		if _ = table.Close(); err != nil || len(rows) != len(written) {
			t.Fatalf("%s: got %v, %v", name, rows, err)
		}
		for i, row := range rows {
			date, last := written[i][:len("0001-01-01")], len(row)-1
			if row[0] != date || row[last] != `[{"d": `+date+"}]" || !strings.HasPrefix(row[1], written[i]) || !strings.HasPrefix(row[last-1], written[i]) {
				t.Errorf("%s: got %v for %s", name, row, written[i])
			}
		}
	}
}
