package bench

import (
	"cmp"
	"testing"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/stream"
)

// BenchmarkRun compares two files through the library. Its bytes are both sides'
// cells, so that formats and shapes can be set against each other.
func BenchmarkRun(b *testing.B) { benchmark(b, runScenarios()) }

// shape is one kind of whole run. Its zero fields mean the usual orders, keyed by order_id, with room to spare.
type shape struct {
	name string
	// variants are the formats and orders to run it in.
	variants []variant
	vary     func(*Dataset)
	keys     []string
	rules    []rowdiff.Rule
	limit    int64
	// store replaces pathOf.
	store func(testing.TB, Table) string
	// output is the format of the result files, if any are written.
	output string
	// allocations replaces usualAllocations where a batch holds so few rows that its own
	// cost, some five allocations for each column, is more than one for each row.
	allocations float64
}

type variant struct {
	format string
	order  Order
}

func shapes() []shape {
	csv, parquet := variant{"csv", Sorted}, variant{"parquet", Sorted}
	csvShuffled, shuffled := variant{"csv", Shuffled}, variant{"parquet", Shuffled}
	return []shape{
		{name: "plain", variants: []variant{csv, parquet, csvShuffled, shuffled}},
		{name: "spilled", variants: []variant{shuffled}, limit: rowdiff.MinMemoryLimit},
		{name: "text-key", variants: []variant{shuffled}, keys: []string{"email"}},
		{name: "rules", variants: []variant{shuffled}, vary: func(d *Dataset) { d.Legacy = true }, rules: legacyRules()},
		{name: "folders", variants: []variant{shuffled}, store: folderOf},
		{name: "gzip", variants: []variant{csv}, store: gzipOf},
		{name: "result-files", variants: []variant{shuffled}, vary: func(d *Dataset) { d.Changed = 1 }, output: "parquet"},
		{name: "same-order", variants: []variant{{"parquet", Unsorted}}},
		{name: "missing-block", variants: []variant{parquet}, vary: func(d *Dataset) { d.Gap = 0.3 }},
		{name: "all-changed", variants: []variant{parquet, shuffled}, vary: func(d *Dataset) { d.Changed = 1 }},
		{
			name: "float-noise", variants: []variant{csv, parquet, shuffled}, vary: func(d *Dataset) { d.Noise = true },
			rules: []rowdiff.Rule{{ColumnNames: []string{"price"}, AbsoluteTolerance: new(0.005)}},
		},
		{name: "two-part-key", variants: []variant{parquet, shuffled}, keys: []string{"region", "invoice"}},
		{
			name: "500-columns", variants: []variant{csv, parquet, shuffled}, allocations: 25,
			vary: func(d *Dataset) { d.Rows, d.ExtraColumns = d.Rows/32, 488 },
		},
		{
			name: "100KB-cells", variants: []variant{csv, parquet, shuffled}, allocations: 75,
			vary: func(d *Dataset) { d.Rows, d.NoteBytes = d.Rows/800, 100_000 },
		},
	}
}

// legacyRules forgive all that Dataset.Legacy does, and use all seven stages.
func legacyRules() []rowdiff.Rule {
	return []rowdiff.Rule{
		{ColumnNames: []string{"customer_id"}, PadZeros: new(8)},
		{ColumnNames: []string{"email"}, WhitespaceMode: "both", CaseInsensitive: true},
		{ColumnNames: []string{"status"}, ValueMap: statusNames()},
		{ColumnNames: []string{"price"}, RegexReplace: []rowdiff.Replacement{{Pattern: legacyCurrency}}, CastTo: "Float64", AbsoluteTolerance: new(0.005)},
		{ColumnNames: []string{"placed_at"}, DatetimeFormat: legacyTime},
		{ColumnNames: []string{"note"}, NullValues: []rowdiff.Sentinel{rowdiff.TextSentinel("N/A")}},
	}
}

func runScenarios() (scenarios []scenario) {
	for _, s := range shapes() {
		for _, v := range s.variants {
			scenarios = append(scenarios, scenario{
				name: s.name + "/" + v.format + "-" + string(v.order), allocations: s.allocations,
				prepare: func(tb testing.TB, rows int64) workload { return s.running(tb, v, rows) },
			})
		}
	}
	return scenarios
}

func (s shape) running(tb testing.TB, v variant, rows int64) workload {
	d := Orders(rows)
	if s.vary != nil {
		s.vary(&d)
	}
	tables, truth := pair(d, v.order, v.format), d.Truth()
	if d.Legacy { // Old systems export text.
		tables[stream.Source].Format = "csv"
	}
	if s.store == nil {
		s.store = pathOf
	}
	config := &rowdiff.Config{
		Source: rowdiff.Source{Path: s.store(tb, tables[stream.Source])}, Target: rowdiff.Source{Path: s.store(tb, tables[stream.Target])},
		PrimaryKeys: s.keys, Rules: s.rules,
	}
	if s.keys == nil {
		config.PrimaryKeys = []string{"order_id"}
	}
	if s.output != "" {
		config.OutputPath, config.OutputFormat = tb.TempDir(), s.output
	}
	// Each worker has buffers of its own, so a fixed number keeps the allocations alike on every machine.
	options := rowdiff.Options{MemoryLimit: cmp.Or(s.limit, roomy), SpillDir: tb.TempDir(), Threads: 2, Examples: 5}
	return workload{rows: truth.SourceRows + truth.TargetRows, bytes: cellBytes(tb, tables[:]...), canSpill: true, run: func() int64 {
		r, err := rowdiff.Run(tb.Context(), config, options)
		must(tb, err)
		checkCounts(tb, Counts{r.TotalRowsSource, r.TotalRowsTarget, r.AddedCount, r.RemovedCount, r.ChangedCount, r.ColumnMismatches}, truth)
		return r.Stats.SpilledBytes
	}}
}
