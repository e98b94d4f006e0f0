//go:build full

package iceberg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	format "github.com/apache/iceberg-go"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream"
)

type row struct {
	ID   int64   `parquet:"id,id(1)"`
	Name *string `parquet:"name,id(2)"`
}

func ids(from, to int64) (rows []row) {
	for id := from; id <= to; id++ {
		rows = append(rows, row{ID: id})
	}
	return rows
}

func TestPositionDeletes(t *testing.T) {
	b := build(t, 2, columns("1 id long"))
	one, two := addData(b, 1, nil, ids(0, 4)...), addData(b, 3, nil, ids(5, 7)...)
	b.addPositions(2, position{one, 0}, position{two, 0}, position{builtAt + "gone", 1}, position{one, 3})
	b.addPositions(3, position{one, 3}, position{one, 4}, position{two, 2})
	wantRows(t, b.commit(), "1", "2", "5", "6")

	b.addPositions(4, position{two, 3})
	wantError(t, b.commit(), "lists a deleted row at position 3")
	check(t, os.Remove(b.folder+"/data/3"))
	wantError(t, b.folder, "data/3: is part of the table")
}

func TestDeletionVectors(t *testing.T) {
	b := build(t, 3, columns("1 id long"))
	one, two := addData(b, 1, nil, ids(0, 4)...), addData(b, 1, nil, ids(5, 6)...)
	b.addVector(2, one, 0, 2, 4)
	b.addVector(1, two, 0, 1)
	wantRows(t, b.commit(), "1", "3")

	path := b.folder + "/data/3"
	whole := load(t, path)
	save(t, path, whole[:len(whole)-1])
	wantError(t, b.folder, "ends before its deletion vector")
	for at := 4; at < len(whole); at++ {
		changed := slices.Clone(whole)
		changed[at]++
		save(t, path, changed)
		wantError(t, b.folder, "is damaged")
	}
	b.addVector(3, two, 0)
	wantError(t, b.commit(), "second deletion vector")
}

func TestEqualityDeletesByFieldsThatChanged(t *testing.T) {
	type home struct {
		City string `parquet:"city,id(4)"`
		Zip  *int32 `parquet:"zip,id(5)"`
	}
	type old struct {
		ID    int32   `parquet:"id,id(1)"`
		Home  *home   `parquet:"home,id(3)"`
		Ratio float32 `parquet:"ratio,id(6)"`
	}
	b := build(t, 2, columns("1 id int", "3 home "+columns("4 city string", "5 zip int"), "6 ratio float"))
	b.evolve(columns("1 id long", "3 home "+columns("4 town string")))
	nan := math.Float32frombits(0x7FC00001)
	addData(b, 1, nil, old{1, &home{"a", new(int32(1))}, 1}, old{2, &home{"b", new(int32(2))}, 1}, old{3, nil, 1},
		old{4, &home{"d", new(int32(4))}, nan}, old{5, &home{"e", new(int32(5))}, 1})
	addEqual(b, 2, nil, []int{1}, row{ID: 1})
	addEqual(b, 2, nil, []int{5}, old{Home: &home{Zip: new(int32(2))}}, old{Home: &home{}})
	addEqual(b, 2, nil, []int{6}, old{Ratio: float32(math.NaN())})
	wantRows(t, b.commit(), `5|{"town": "e"}`)

	addEqual(b, 3, nil, []int{6}, row{ID: 5})
	wantError(t, b.commit(), "lacks the field with id 6")
}

// TestDeletesAgainstAList applies random commits to a table and to a plain list of rows.
func TestDeletesAgainstAList(t *testing.T) {
	type placed struct {
		row
		position
		zone string
	}
	name := func(r row) string {
		if r.Name == nil {
			return "NULL"
		}
		return `"` + *r.Name + `"`
	}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func(most int) (rows []row) {
			for range 1 + random.IntN(most) {
				rows = append(rows, row{random.Int64N(8), []*string{nil, new(""), new("a"), new("b")}[random.IntN(4)]})
			}
			return rows
		}
		b := build(t, 2, columns("1 id long", "2 name string", "3 zone string"), 3)
		var live []placed
		for sequence := int64(1); sequence < 7; sequence++ {
			zone, partition := "NULL", []any(nil)
			if letter := []string{"", "x", "y"}[random.IntN(3)]; letter != "" {
				zone, partition = `"`+letter+`"`, []any{letter}
			}
			by, keys := [][]int{{1}, {2}, {2, 1}}[random.IntN(3)], draw(2)
			addEqual(b, sequence, partition, by, keys...)
			live = slices.DeleteFunc(live, func(p placed) bool {
				return (partition == nil || p.zone == zone) && slices.ContainsFunc(keys, func(key row) bool {
					return (key.ID == p.ID || !slices.Contains(by, 1)) && (name(key) == name(p.row) || !slices.Contains(by, 2))
				})
			})
			rows := draw(12)
			address := addData(b, sequence, partition, rows...)
			for i, r := range rows {
				live = append(live, placed{r, position{address, int64(i)}, zone})
			}
			at := random.IntN(len(live))
			b.addPositions(sequence, live[at].position)
			live = slices.Delete(live, at, at+1)
		}
		var want []string
		for _, p := range live {
			want = append(want, fmt.Sprintf("%d|%s|%s", p.ID, name(p.row), p.zone))
		}
		slices.Sort(want)
		wantRows(t, b.commit(), want...)
	}
}

func TestDeletesThatDoNotFit(t *testing.T) {
	b := build(t, 2, columns("1 id long"))
	addData(b, 1, nil, ids(0, 1)...)
	addEqual(b, 2, nil, []int{1}, ids(1, 400_000)...)
	wantRows(t, b.commit(), "0")
	env := connectortest.Env(t)
	env.Budget.Limit = 128 * stream.MiB
	_, err := read(t, &lake.Spec{URI: b.folder}, env)
	if err == nil || !strings.Contains(err.Error(), "its delete files") || !strings.Contains(err.Error(), "--memory-limit") {
		t.Errorf("got %v", err)
	}
}

func TestTablesFromIcebergGo(t *testing.T) {
	const a, b, c, d, e = `1|"a"`, `2|"b"`, `3|"c"`, `4|"d"`, `5|"e"`
	for _, uri := range []string{"testdata/v2", "testdata/v3"} {
		meta, err := parseMetadata(load(t, newestIn(t, uri)))
		check(t, err)
		for i, want := range [][]string{{a, b, c, d, e}, {a, c, d, e}, {a, c, d}, {a, d}, {a, `3|"again"`, d}} {
			wantTable(t, &lake.Spec{URI: uri, Version: &meta.Snapshots[i].ID}, slices.Insert(want, 0, "id Int64|name String")...)
		}
	}
}

func TestVersion1EntriesInheritASequenceNumber(t *testing.T) {
	b := build(t, 1, columns("1 id long"))
	b.added = true
	addData(b, 0, nil, ids(1, 2)...)
	addData(b, 0, nil, ids(3, 4)...)
	b.added = false
	addData(b, 0, nil, ids(5, 6)...)
	for i, sequence := range []int64{0, 5, 5} {
		m := b.manifests[i]
		b.manifests[i] = format.NewManifestFile(2, m.FilePath(), m.Length(), 0, 1).SequenceNum(sequence, 0).
			AddedFiles(m.AddedDataFiles()).ExistingFiles(m.ExistingDataFiles()).Build()
	}
	b.version = 2
	addEqual(b, 3, nil, []int{1}, row{ID: 1}, row{ID: 3}, row{ID: 5})
	wantRows(t, b.commit(), "2", "3", "4", "6")
}

func TestManifestsThatDoNotNameTheirContent(t *testing.T) {
	b := build(t, 2, columns("1 id long"))
	b.addPositions(2, position{addData(b, 1, nil, ids(0, 2)...), 1})
	path := b.folder + "/metadata/2.avro"
	whole := string(load(t, path))
	save(t, path, []byte(strings.Replace(whole, "\x0econtent\x0edeletes", "\x0econtent\x08data", 1)))
	wantError(t, b.commit(), `indicates "data"`)
	for _, path := range glob(t, b.folder, "metadata/?.avro") {
		save(t, path, []byte(strings.Replace(string(load(t, path)), "\x0econtent", "\x0ecomment", 1)))
	}
	wantRows(t, b.folder, "0", "2")
}
