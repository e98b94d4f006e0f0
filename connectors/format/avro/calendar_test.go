package avro

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
)

func TestSparksOldCalendar(t *testing.T) {
	const schema = `{"type": "record", "name": "r", "fields": [
		{"name": "d", "type": {"type": "array", "items": {"type": "int", "logicalType": "date"}}},
		{"name": "ts", "type": {"type": "long", "logicalType": "timestamp-millis"}}]}`
	stored := time.Date(1500, time.March, 30, 0, 0, 0, 0, time.UTC) // the Julian 20 March
	for _, c := range []struct {
		zone    string
		columns int
		want    string
	}{
		{"UTC", 2, "[[[1500-03-20] 1500-03-20 00:00:00.000+00:00]] <nil>"},
		{"Europe/Paris", 2, `input: column "ts" holds a timestamp before 1900`},
		{"Europe/Paris", 1, "[[[1500-03-20]]] <nil>"},
	} {
		var file bytes.Buffer
		w, err := goavro.NewOCFWriter(goavro.OCFConfig{W: &file, Schema: schema, MetaData: map[string][]byte{
			"org.apache.spark.version": []byte("3.5.1"), "org.apache.spark.legacyDateTime": {}, "org.apache.spark.timeZone": []byte(c.zone),
		}})
		if err == nil {
			err = w.Append([]any{map[string]any{"d": []any{int32(stored.Unix() / 86400)}, "ts": stored.UnixMilli()}})
		}
		if err != nil {
			t.Fatal(err)
		}
		table, err := Open(t.Context(), connectortest.Bytes(file.Bytes()), nil, connectortest.Env(t))
		if err != nil {
			t.Fatal(err)
		}
		req := connectortest.Request(table)
		req.Columns = req.Columns[:c.columns]
		if got := fmt.Sprintln(connectortest.Rows(t.Context(), table, req)); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
