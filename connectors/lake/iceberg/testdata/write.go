//go:build ignore

// Write makes the tables v2 and v3 in the working directory, with the delete files that
// pyiceberg cannot write. Run it in a module of its own that requires iceberg-go v0.7.0.
package main

import (
	"context"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"
)

const warehouse = "/tmp/warehouse"

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func batch(fields []iceberg.NestedField, rows string) arrow.RecordBatch {
	schema := must(table.SchemaToArrowSchema(iceberg.NewSchema(0, fields...), nil, true, false))
	b, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	return must(b, err)
}

func main() {
	ctx := context.Background()
	check(os.Mkdir(warehouse, 0o700))
	defer os.RemoveAll(warehouse)
	c := must(hadoop.NewCatalog("c", warehouse, nil))
	check(c.CreateNamespace(ctx, []string{"db"}, nil))
	fields := []iceberg.NestedField{
		{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64, Required: true},
		{ID: 2, Name: "name", Type: iceberg.PrimitiveTypes.String},
	}
	for _, version := range []string{"2", "3"} {
		t := must(c.CreateTable(ctx, []string{"db", "v" + version}, iceberg.NewSchema(0, fields...),
			catalog.WithProperties(iceberg.Properties{"format-version": version, "write.delete.mode": "merge-on-read"})))
		add := func(rows string) {
			b := batch(fields, rows)
			t = must(t.AppendTable(ctx, array.NewTableFromRecords(b.Schema(), []arrow.RecordBatch{b}), 100, nil))
		}
		add(`[{"id":1,"name":"a"},{"id":2,"name":"b"},{"id":3,"name":"c"},{"id":4,"name":"d"},{"id":5,"name":"e"}]`)
		for _, id := range []int64{2, 5} {
			t = must(t.Delete(ctx, iceberg.EqualTo(iceberg.Reference("id"), id), nil))
		}
		tx := t.NewTransaction()
		keys := func(yield func(arrow.RecordBatch, error) bool) { yield(batch(fields[:1], `[{"id":3}]`), nil) }
		check(tx.CommitEqualityDeletes(ctx, []int{1}, keys, nil))
		t = must(tx.Commit(ctx))
		add(`[{"id":3,"name":"again"}]`)
		check(os.CopyFS("v"+version, os.DirFS(warehouse+"/db/v"+version)))
	}
}
