package all

import (
	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/arrowipc"
	"github.com/rowdiff/rowdiff/connectors/csv"
	"github.com/rowdiff/rowdiff/connectors/json"
	"github.com/rowdiff/rowdiff/connectors/parquet"
)

// Files returns the formats of the result files, with the default first.
func Files() []connectors.Output {
	return []connectors.Output{
		{Name: "parquet", Typed: true, ByColumn: true, New: parquet.NewWriter},
		{Name: "csv", New: csv.NewFileWriter},
		{Name: "json", New: json.NewArrayWriter},
		{Name: "ndjson", New: json.NewLinesWriter},
		{Name: "arrow", Typed: true, New: arrowipc.NewFileWriter},
	}
}

// Streams returns the formats that can be read while they are written, with the default first.
func Streams() []connectors.Output {
	return []connectors.Output{
		{Name: "ndjson", New: json.NewLinesWriter},
		{Name: "csv", New: csv.NewWriter},
		{Name: "arrow", Typed: true, New: arrowipc.NewStreamWriter},
	}
}
