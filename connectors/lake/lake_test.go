package lake_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func write[T any](t *testing.T, rows ...T) *lake.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.parquet")
	check(t, parquet.WriteFile(path, rows, parquet.MaxRowsPerRowGroup(700)))
	return &lake.File{Path: filepath.ToSlash(path), Size: -1, Rows: int64(len(rows))}
}

func field(name string, id int32, t value.Type, parts ...lake.Field) lake.Field {
	return lake.Field{Name: name, ID: id, Stored: []string{name}, Type: t, Parts: parts}
}

func integer(bits int) value.Type   { return value.Type{Kind: value.Int, Bits: bits} }
func of(kind value.Kind) value.Type { return value.Type{Kind: kind} }

func open(t *testing.T, env *connectors.Env, schema lake.Schema, files ...*lake.File) connectors.Table {
	t.Helper()
	store, err := lake.Connect(t.Context(), &lake.Spec{URI: "table"}, env)
	check(t, err)
	table, err := lake.NewTable(store, &lake.Snapshot{Schema: schema, Files: func(_ context.Context, visit func(*lake.File) error) (err error) {
		for i := 0; i < len(files) && err == nil; i++ {
			err = visit(files[i])
		}
		return err
	}})
	check(t, err)
	t.Cleanup(func() { check(t, table.Close()) })
	return table
}

func read(t *testing.T, schema lake.Schema, files ...*lake.File) (string, error) {
	t.Helper()
	table := open(t, connectortest.Env(t), schema, files...)
	rows, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
	return fmt.Sprint(rows), err
}

func TestConversionsLoseNothing(t *testing.T) {
	file := write(t, struct {
		Int    int32            `parquet:"int"`
		Long   int64            `parquet:"long"`
		Float  float32          `parquet:"float"`
		Double float64          `parquet:"double"`
		Money  int64            `parquet:"money,decimal(2:9)"`
		Date   int32            `parquet:"date,date"`
		Millis int64            `parquet:"millis,timestamp(millisecond)"`
		Nanos  int64            `parquet:"nanos,timestamp(nanosecond)"`
		Legacy deprecated.Int96 `parquet:"legacy"`
		Bytes  [16]byte         `parquet:"bytes"`
	}{-300, 1<<53 + 1, 0.1, 0.1, -12345, -1, 1500, 1001, deprecated.Int96{2000, 0, 2440589}, [16]byte{0: 0xAB, 15: 1}})
	micros, double := value.Type{Kind: value.Timestamp, Unit: value.Micro}, value.Type{Kind: value.Float, Bits: 64}
	decimal := func(p, s int) value.Type { return value.Type{Kind: value.Decimal, Precision: p, Scale: s} }
	const lossy = "cannot hold exactly"
	for _, c := range []struct {
		column string
		to     value.Type
		want   string
	}{
		{"int", integer(64), "[[-300]]"}, {"int", integer(16), "[[-300]]"}, {"int", integer(8), lossy},
		{"int", double, "[[-300.0]]"}, {"long", double, lossy}, {"long", integer(32), lossy},
		{"int", decimal(12, 2), "[[-300.00]]"}, {"long", decimal(30, 10), "[[9007199254740993.0000000000]]"},
		{"float", double, "[[0.10000000149011612]]"}, {"double", value.Type{Kind: value.Float, Bits: 32}, lossy},
		{"money", decimal(12, 4), "[[-123.4500]]"}, {"money", decimal(38, 20), "[[-123.45000000000000000000]]"},
		{"money", decimal(9, 1), lossy}, {"money", decimal(4, 2), lossy},
		{"date", micros, "[[1969-12-31 00:00:00.000000]]"}, {"millis", micros, "[[1970-01-01 00:00:01.500000]]"},
		{"nanos", micros, lossy}, {"legacy", micros, "[[1970-01-02 00:00:00.000002]]"},
		{"bytes", of(value.Text), `[["ab000000-0000-0000-0000-000000000001"]]`},
		{"int", of(value.Text), "is Int32, but the table has it as String"},
	} {
		f := field(c.column, 1, c.to)
		f.UUID = true
		got, err := read(t, lake.Schema{Fields: []lake.Field{f}}, file)
		if got != c.want && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s as %s: got %s, %v, want %s", c.column, &c.to, got, err, c.want)
		}
	}
}

func TestNestedFieldsAreFoundByID(t *testing.T) {
	type point struct {
		Dropped string `parquet:"a,id(3)"`
		X       int32  `parquet:"b,id(4)"`
		Y       *int32 `parquet:"c,id(5)"`
	}
	type row struct {
		Points []point          `parquet:"p,list,id(1)"`
		One    *point           `parquet:"q,id(6)"`
		ByName map[string]point `parquet:"r,id(7)"`
	}
	file := write(t, row{[]point{{"x", 1, new(int32(2))}, {"y", 3, nil}}, &point{}, map[string]point{"k": {X: 9}}}, row{})
	added := field("a", 9, integer(64))
	added.Default = value.Value{Kind: value.Int, Int: 7}
	shape := field("element", 2, of(value.Struct), field("y", 5, integer(32)), field("x", 4, integer(64)), added)
	schema := lake.Schema{ByID: true, Fields: []lake.Field{
		field("one", 6, of(value.Struct), field("new", 10, of(value.Text))),
		field("points", 1, of(value.List), shape),
		field("map", 7, of(value.Map), field("key", 0, of(value.Text)), shape),
		field("p", 11, integer(32)), field("part", 12, integer(32)),
	}}
	file.Constants = map[int32]value.Value{12: {Kind: value.Int, Int: 5}}
	got, err := read(t, schema, file)
	const want = `[[{"new": NULL} [{"y": 2, "x": 1, "a": 7}, {"y": NULL, "x": 3, "a": 7}] {"k": {"y": NULL, "x": 9, "a": 7}} NULL 5] [NULL [] {} NULL 5]]`
	if check(t, err); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	_, err = read(t, lake.Schema{ByID: true, Fields: []lake.Field{{Name: "n", ID: 1, Type: integer(64)}}}, write(t, struct{ N int64 }{1}))
	wantError(t, err, "has no field ids")
}

func TestDeletesWhateverTheBatchSize(t *testing.T) {
	type row struct {
		ID    int32   `parquet:"id"`
		Name  *string `parquet:"name,dict"`
		Group int32   `parquet:"group"`
	}
	random := rand.New(rand.NewPCG(3, 4))
	rows, gone := make([]row, 2000), roaring64.BitmapOf(0, 1999)
	gone.AddRange(600, 1500)
	var want [][]string
	for i := range rows {
		rows[i] = row{ID: int32(i), Group: random.Int32N(5)}
		shown := "NULL"
		if n := random.IntN(4); n > 0 {
			rows[i].Name, shown = new(fmt.Sprint(n)), fmt.Sprintf(`"%d"`, n)
		}
		if random.IntN(5) == 0 {
			gone.AddInt(i)
		}
		if !gone.ContainsInt(i) && rows[i].Group != 2 && i != 77 {
			want = append(want, []string{fmt.Sprint(i), shown})
		}
	}
	file, id := write(t, rows...), field("id", 1, integer(64))
	file.Deletes = func(context.Context) (*lake.Deletes, error) {
		return &lake.Deletes{
			Positions: gone, Fields: []lake.Field{field("group", 3, integer(64)), id},
			Drop: func(row []value.Value) bool { return row[0].Int == 2 || row[1].Int == 77 },
		}, nil
	}
	for _, size := range []int{1, 7, 0} {
		env := connectortest.Env(t)
		env.BatchRows = size
		table := open(t, env, lake.Schema{Fields: []lake.Field{id, field("name", 2, of(value.Text))}}, file, file)
		got, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
		if check(t, err); !slices.EqualFunc(got, slices.Concat(want, want), slices.Equal) {
			t.Errorf("batches of %d: got %d rows, which are not the %d wanted", size, len(got), 2*len(want))
		}
		var counted int64
		check(t, table.Read(t.Context(), &connectors.Request{}, func(b *stream.Batch) error {
			defer b.Release()
			if counted += int64(b.Rows); b.First+int64(b.Rows) != counted {
				return errors.New("the batches are misnumbered")
			}
			return nil
		}))
		if counted != int64(len(got)) {
			t.Errorf("batches of %d: counted %d rows of %d", size, counted, len(got))
		}
	}
}

func TestFilesMustBeAsListed(t *testing.T) {
	for words, change := range map[string]func(*lake.File){
		"has 1 row, but the table lists it with 2": func(f *lake.File) { f.Rows++ },
		"bytes, but the table lists it with 5":     func(f *lake.File) { f.Size = 5 },
		"there is no such file":                    func(f *lake.File) { check(t, os.Remove(f.Path)) },
		"that is not of type Int64":                func(f *lake.File) { f.Constants = map[int32]value.Value{1: value.OfBool(true)} },
		"lists a deleted row at position 1": func(f *lake.File) {
			f.Deletes = func(context.Context) (*lake.Deletes, error) {
				return &lake.Deletes{Positions: roaring64.BitmapOf(1)}, nil
			}
		},
	} {
		file := write(t, struct{ N int64 }{1})
		change(file)
		_, err := read(t, lake.Schema{Fields: []lake.Field{field("N", 1, integer(64))}}, file)
		wantError(t, err, words)
	}
}

// idle is a bucket that no request may reach.
type idle struct {
	remote.Bucket
	remote.Lister
}

func (idle) Close() error { return nil }

func TestMetadataCannotLeadToAnotherStore(t *testing.T) {
	stores := []remote.Store{{Schemes: []string{"s3", "s3a"}, Open: func(context.Context, string, map[string]string) (*remote.Location, error) {
		return &remote.Location{Bucket: idle{}, Root: "s3://lake/", Key: "t"}, nil
	}}}
	for uri, paths := range map[string]map[string]string{
		"s3://lake/t": {
			"a/b": "t/a/b", "../u/a": "u/a", "s3a://lake/u//a": "u//a", "/u/a": "u/a",
			"../../other/a": "", "s3://lake/../other/a": "", "s3://other/a": "", "gs://lake/a": "", "file:/a": "", "//other/a": "",
		},
		"t": {
			"a": "t/a", "/u/a": "/u/a", "file:/u/a": "/u/a", "file:///u/a": "/u/a", "file://localhost/u/a": "/u/a",
			"file://host/a": "", "file:////host/a": "", `\\host\a`: "", "s3://lake/a": "", "https://me:hunter2@host.invalid/a?sig=hunter2": "",
		},
	} {
		store, err := lake.Connect(t.Context(), &lake.Spec{URI: uri, Stores: stores}, connectortest.Env(t))
		check(t, err)
		for address, want := range paths {
			if got, err := store.Resolve(store.Folder(), address); got != want || (err != nil) != (want == "") || strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("%s in %s: got %q, %v", address, uri, got, err)
			}
		}
		store.Close()
	}
}
