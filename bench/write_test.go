package bench

import (
	"slices"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/format"
)

// BenchmarkWrite is a run in which every row has changed, and is sorted and written out.
func BenchmarkWrite(b *testing.B) { benchmark(b, writeScenarios()) }

func writeScenarios() (scenarios []scenario) {
	for _, output := range format.Files() {
		s := shapes()[slices.IndexFunc(shapes(), func(s shape) bool { return s.name == "all-changed" })]
		s.output = output.Name
		most := map[string]float64{"avro": 60}[output.Name] // goavro takes each value in a map of its own.
		scenarios = append(scenarios, scenario{name: output.Name, allocations: most, prepare: func(tb testing.TB, rows int64) workload {
			if output.NewSheet != nil { // A sheet is smaller than other tables.
				rows /= 8
			}
			return s.running(tb, variant{format: "parquet", order: Sorted}, rows/2)
		}})
		if output.NewSheet != nil { // excelize allocates for every cell.
			scenarios[len(scenarios)-1].allocations = 120
		}
	}
	return scenarios
}
