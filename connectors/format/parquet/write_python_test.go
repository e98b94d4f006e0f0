package parquet_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
)

// pythonReader prints, for each file that it is given, the columns that the reader in its name finds.
const pythonReader = `
import fractions, json, os, struct, sys
import duckdb, pyarrow as pa, pyarrow.parquet as pq

def exact(s):
    t, kind = s.type, pa.types
    if not s.is_valid:
        return "null"
    if kind.is_map(t):
        members = [exact(part) for entry in s.values for part in (entry[0], entry[1])]
    elif kind.is_list(t):
        members = [exact(element) for element in s.values]
    elif kind.is_struct(t):
        members = [part for i, f in enumerate(t) for part in ("t" + f.name.encode().hex(), exact(s[i]))]
    elif kind.is_date(t):
        return str(s.value)
    elif kind.is_temporal(t):
        return "%d+%d" % divmod(s.value * 1000 ** ["ns", "us", "ms", "s"].index(t.unit), 10**9)
    else:
        v = s.as_py()
        if isinstance(v, float):
            return "nan" if v != v else str(struct.unpack("q", struct.pack("d", v))[0])
        if isinstance(v, str):
            return "t" + v.encode().hex()
        return "b" + v.hex() if isinstance(v, bytes) else str(fractions.Fraction(v))
    return "[" + ",".join(members) + "]"

db = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
for path in sys.argv[1:]:
    by_duckdb = os.path.basename(path).startswith("duckdb")
    if path.endswith(".parquet"):
        table = pa.table(db.read_parquet(path)) if by_duckdb else pq.ParquetFile(path).read()
    else:
        table = (pa.ipc.open_file if path.endswith(".arrow") else pa.ipc.open_stream)(path).read_all()
        if by_duckdb:
            table = pa.table(db.from_arrow(table))
    if not by_duckdb:
        table.validate(full=True)
    print(json.dumps([
        {"Name": f.name, "Zone": getattr(f.type, "tz", None), "Values": [exact(s) for s in column]}
        for f, column in zip(table.schema, table.columns)
    ]))
`

type pythonColumn struct {
	Name, Zone string
	Values     []string
}

func TestPyarrowAndDuckDBReadTheSameValues(t *testing.T) {
	python, dir := connectortest.Python(t), t.TempDir()
	var paths []string
	var wanted [][]pythonColumn
	for reader, columns := range map[string][]sample{
		"pyarrow": samples(),
		"duckdb":  slices.DeleteFunc(samples(), func(s sample) bool { return s.beyondDuckDB }),
	} {
		for size, count := range map[string]int{"empty": 0, "full": 70} {
			fields, rows := randomTable(columns, count)
			for _, f := range formats {
				var file bytes.Buffer
				check(t, f.write(&file, fields, rows))
				path := filepath.Join(dir, reader+"-"+size+"."+f.name)
				check(t, os.WriteFile(path, file.Bytes(), 0o600))
				want := make([]pythonColumn, len(columns))
				for i, c := range columns {
					want[i].Name, want[i].Zone = c.Name, c.Type.Zone
					for _, row := range rows {
						want[i].Values = append(want[i].Values, c.want(f.name, &row[i]))
					}
				}
				paths, wanted = append(paths, path), append(wanted, want)
			}
		}
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, append([]string{"-c", pythonReader}, paths...)...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	tables := json.NewDecoder(bytes.NewReader(out))
	for i, path := range paths {
		var got []pythonColumn
		check(t, tables.Decode(&got))
		name := filepath.Base(path)
		if len(got) != len(wanted[i]) {
			t.Fatalf("%s has %d columns, want %d", name, len(got), len(wanted[i]))
		}
		for c, want := range wanted[i] {
			sameZone := got[c].Zone == want.Zone || strings.HasPrefix(name, "duckdb") // DuckDB keeps only the instant.
			if got[c].Name != want.Name || !sameZone || !slices.Equal(got[c].Values, want.Values) {
				t.Errorf("%s:\n got %q\nwant %q", name, got[c], want)
			}
		}
	}
}
