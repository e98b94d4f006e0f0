package file

import (
	"errors"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

func TestOnlyATablesOwnPathGivesItsKind(t *testing.T) {
	const rows = "a\n1\n"
	plant(t, tree{
		"d/_delta_log/0.json": "{}", "d/metadata/v1.metadata.json": "{}", "d/k=1/1": rows, "empty/_delta_log/0.json": "{}",
		"up/i/metadata/v1.metadata.json": "{}", "up/i/data/1": rows, "h/.hoodie/x": "", "h/1": rows,
	})
	for path, want := range map[string]string{
		"d": "delta", "d/": "delta", "empty": "delta", "up/i": "iceberg", "up/i/metadata/v1.metadata.json": "iceberg",
		"d/*": "", "d/k=1": "", "up": "", "up/i/data": "", "h": "",
	} {
		_, err := readTable(t.Context(), specFor(path, nil), connectortest.Env(t))
		table := new(TableError)
		if errors.As(err, &table); table.Kind != want || !errors.As(err, new(*stream.ConnectorError)) {
			t.Errorf("%s: got %q and %v, want %q", path, table.Kind, err, want)
		}
	}
}
