package bench

import (
	"bytes"
	"encoding/csv"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/stream"
)

func encode(tb testing.TB, t Table) []byte {
	tb.Helper()
	var out bytes.Buffer
	must(tb, t.Write(&out))
	return out.Bytes()
}

// parse reads a table with the standard library, as a witness that owes nothing to rowdiff.
func parse(tb testing.TB, t Table) (header []string, rows [][]string) {
	tb.Helper()
	records, err := csv.NewReader(bytes.NewReader(encode(tb, t))).ReadAll()
	must(tb, err)
	return records[0], records[1:]
}

func TestTruthAgreesWithANaiveComparison(t *testing.T) {
	d := Dataset{Rows: 6000, Seed: 7, Removed: 0.05, Added: 0.05, Changed: 0.2, Gap: 0.1}
	for _, c := range []struct {
		order            Order
		only             string
		columns, changed int
	}{{Sorted, "", 12, 3}, {Unsorted, "", 12, 3}, {Shuffled, "", 12, 3}, {Shuffled, "order_id,quantity", 2, 1}} {
		d.Only = c.only
		tables := pair(d, c.order, "csv")
		header, source := parse(t, tables[stream.Source])
		_, target := parse(t, tables[stream.Target])
		byKey := map[string][]string{}
		for _, row := range source {
			byKey[row[0]] = row
		}
		got := Counts{SourceRows: int64(len(source)), TargetRows: int64(len(target)), Columns: map[string]int64{}}
		for _, row := range target {
			old, paired := byKey[row[0]]
			if delete(byKey, row[0]); !paired {
				got.Added++
			} else if !slices.Equal(old, row) {
				got.Changed++
			}
			for i := range old {
				if old[i] != row[i] {
					got.Columns[header[i]]++
				}
			}
		}
		got.Removed = int64(len(byKey))
		checkCounts(t, got, d.Truth())
		if len(header) != c.columns || got.Added == 0 || got.Removed < 600 || len(got.Columns) != c.changed {
			t.Errorf("%d columns with the differences %+v are not what was asked for", len(header), got)
		}
	}
}

func TestOrders(t *testing.T) {
	keys := func(side stream.Side, order Order) (keys []string) {
		_, rows := parse(t, Table{Dataset{Rows: 1000}, side, order, "csv"})
		for _, row := range rows {
			keys = append(keys, row[0])
		}
		return keys
	}
	for order, want := range map[Order][2]bool{Sorted: {true, true}, Unsorted: {false, true}, Shuffled: {false, false}} {
		source, target := keys(stream.Source, order), keys(stream.Target, order)
		if got := [2]bool{slices.IsSorted(target), slices.Equal(source, target)}; got != want {
			t.Errorf("%s: sorted and alike are %v, want %v", order, got, want)
		}
	}
}

func TestPermutationVisitsEveryRowOnce(t *testing.T) {
	for _, size := range []int64{1, 2, 3, 255, 256, 257, 10_000} {
		p, seen := newPermutation(size, uint64(size)), make([]bool, size)
		for place := range size {
			seen[p.at(place)] = true
		}
		if missing := slices.Index(seen, false); missing >= 0 {
			t.Errorf("row %d of %d is never visited", missing, size)
		}
	}
}

func TestEveryFormatHoldsTheSameTable(t *testing.T) {
	for _, format := range Formats() {
		for _, rows := range []int64{0, 6000} {
			if rows == 0 && (format == "json" || format == "ndjson") {
				continue // Only records name their columns.
			}
			d := Orders(rows)
			d.ExtraColumns = 3
			r, err := rowdiff.Run(t.Context(), &rowdiff.Config{
				Source:      rowdiff.Source{Path: pathOf(t, Table{d, stream.Source, Sorted, "csv"})},
				Target:      rowdiff.Source{Path: pathOf(t, Table{d, stream.Source, Shuffled, format})},
				PrimaryKeys: []string{"order_id"}, SchemaMode: "exact",
			}, rowdiff.Options{})
			if must(t, err); !r.IsPerfectMatch || r.TotalRowsTarget != rows {
				t.Errorf("%d rows of %s:\n%s", rows, format, r.ReportSummary)
			}
		}
	}
}

func TestTheSeedDecidesTheBytes(t *testing.T) {
	for _, format := range Formats() {
		table := Table{Orders(500), stream.Target, Shuffled, format}
		first, again := encode(t, table), encode(t, table)
		if table.Seed++; !bytes.Equal(first, again) || bytes.Equal(first, encode(t, table)) {
			t.Errorf("%s does not depend on the seed, or not on it alone", format)
		}
	}
}

// closingPipe takes some bytes, and then notes the live heap and fails.
type closingPipe struct {
	room int
	heap uint64
}

func (p *closingPipe) Write(b []byte) (int, error) {
	if p.room -= len(b); p.room >= 0 {
		return len(b), nil
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	p.heap = stats.HeapAlloc
	return 0, io.ErrClosedPipe
}

func TestAHugeTableStreamsUntilItsReaderLeaves(t *testing.T) {
	for _, format := range Formats() {
		pipe, table := &closingPipe{room: 2 << 20}, Table{Orders(1e10), stream.Target, Shuffled, format}
		if err := table.Write(pipe); err == nil || pipe.heap > 128<<20 {
			t.Errorf("%s ended with the error %v and %d bytes in use", format, err, pipe.heap)
		}
	}
}
