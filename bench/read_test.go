package bench

import (
	"os"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

// BenchmarkRead opens and reads a file in each format. Its bytes are the file's.
func BenchmarkRead(b *testing.B) { benchmark(b, readScenarios()) }

func readScenarios() (scenarios []scenario) {
	for _, format := range Formats() {
		most := map[string]float64{"avro": 14}[format] // goavro allocates for each value.
		scenarios = append(scenarios, scenario{name: format, allocations: most, prepare: func(tb testing.TB, rows int64) workload {
			if format == "xlsx" { // A sheet is smaller than other tables, and its XML is four times their bytes.
				rows /= 4
			}
			return reading(tb, Table{Orders(rows), stream.Source, Sorted, format})
		}})
	}
	return scenarios
}

func reading(tb testing.TB, t Table) workload {
	path, env := pathOf(tb, t), connectortest.Env(tb)
	info, err := os.Stat(path)
	must(tb, err)
	return workload{rows: t.Rows, bytes: info.Size(), run: func() int64 {
		table := open(tb, path, env)
		defer func() { must(tb, table.Close()) }()
		var rows int64
		must(tb, table.Read(tb.Context(), connectortest.Request(table), func(b *stream.Batch) error {
			rows += int64(b.Rows)
			b.Release()
			return nil
		}))
		if rows != t.Rows {
			tb.Fatalf("read %d rows, want %d", rows, t.Rows)
		}
		return 0
	}}
}
