//go:build full

package bigquery

import (
	"testing"

	api "google.golang.org/api/bigquery/v2"

	"github.com/rowdiff/rowdiff/stream/value"
)

func FuzzCells(f *testing.F) {
	for _, seed := range []string{"-1-2 3 -4:5:6.789", "[1, UNBOUNDED)", "[9223372036854775807, -1)", "23:59:59.999999", "AP8=", "1E-9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		for _, kind := range []string{"INTERVAL", "RANGE", "TIME", "TIMESTAMP", "BYTES", "NUMERIC", "BOOL"} {
			c := describe(&api.TableFieldSchema{Type: kind, RangeElementType: &api.TableFieldSchemaRangeElementType{Type: "TIMESTAMP"}})
			if v, fits := c.load(new([]byte), cell); fits && (v.Kind != c.Type.Kind || len(value.AppendShown(nil, &v)) == 0) {
				t.Errorf("%q as %s is %+v", cell, kind, v)
			}
		}
	})
}
