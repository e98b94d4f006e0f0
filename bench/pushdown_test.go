//go:build full

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/database/duckdb/duckdbtest"
)

// pushdownVariable gives the rows of BenchmarkPushdown, which is skipped without it.
const pushdownVariable = "ROWDIFF_BENCH_PUSHDOWN_ROWS"

// BenchmarkPushdown compares two DuckDB tables in SQL, in turns with a join written by hand.
// Its x-by-hand is the ratio of the two times, and the aim is 1.5 at most.
func BenchmarkPushdown(b *testing.B) {
	rows, err := strconv.ParseInt(os.Getenv(pushdownVariable), 10, 64)
	if err != nil {
		b.Skipf("set %s to a number of rows", pushdownVariable)
	}
	d, path := Orders(rows), filepath.Join(b.TempDir(), "orders.duckdb")
	var sources [2]rowdiff.Source
	for side, t := range pair(d, Shuffled, "parquet") {
		sources[side] = rowdiff.Source{Type: "duckdb", Database: path, Table: t.Side.String(), Pushdown: true}
		duckdbtest.Exec(b, path, fmt.Sprintf("CREATE TABLE %s AS FROM '%s'", t.Side, pathOf(b, t)))
	}
	config, truth := &rowdiff.Config{Source: sources[0], Target: sources[1], PrimaryKeys: []string{"order_id"}}, d.Truth()
	var byHand time.Duration
	for b.Loop() {
		b.StopTimer()
		start := time.Now()
		duckdbtest.Exec(b, path, joinByHand())
		byHand += time.Since(start)
		b.StartTimer()
		r, err := rowdiff.Run(b.Context(), config, rowdiff.Options{})
		must(b, err)
		checkCounts(b, Counts{r.TotalRowsSource, r.TotalRowsTarget, r.AddedCount, r.RemovedCount, r.ChangedCount, r.ColumnMismatches}, truth)
	}
	b.ReportMetric(b.Elapsed().Seconds()/byHand.Seconds(), "x-by-hand")
}

// joinByHand gives the same counts in one pass, for keys that are never NULL.
func joinByHand() string {
	var differs []string
	counts := "count(DISTINCT coalesce(s.order_id, t.order_id)), count_if(s.order_id IS NULL), count_if(t.order_id IS NULL)"
	for column := range strings.FieldsSeq("customer_id email region invoice status quantity price gift ship_date placed_at note") {
		differs = append(differs, fmt.Sprintf("s.%s IS DISTINCT FROM t.%[1]s", column))
	}
	for _, condition := range append(differs, strings.Join(differs, " OR ")) {
		counts += ", count_if(s.order_id = t.order_id AND (" + condition + "))"
	}
	return "SELECT count(*), " + counts + " FROM source AS s FULL JOIN target AS t ON s.order_id = t.order_id"
}
