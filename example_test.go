package rowdiff_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/rowdiff/rowdiff"
)

// Compare the two files that a configuration names, under its rules.
func Example() {
	config, err := rowdiff.Load("examples/orders/rowdiff.yaml")
	if err != nil {
		log.Fatal(err)
	}
	result, err := rowdiff.Run(context.Background(), config, rowdiff.Options{Examples: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("match:", result.IsMatch)
	fmt.Println("added:", result.AddedCount, "removed:", result.RemovedCount, "changed:", result.ChangedCount)
	first := result.Examples[0]
	fmt.Printf("order %s: %+v\n", first.Key[0].Value, first.Cells[0])
	// Output:
	// match: false
	// added: 1 removed: 1 changed: 3
	// order 1017: {Column:total Source:1731.25 Target:1731.0}
}

// Compare rows that the caller holds, or streams, as Arrow records.
func Example_recordReaders() {
	source := prices(`[{"sku": "A1", "price": 9.99}, {"sku": "B2", "price": 5.00}]`)
	target := prices(`[{"sku": "B2", "price": 5.50}, {"sku": "A1", "price": 9.991}]`)
	result, err := rowdiff.Run(context.Background(), &rowdiff.Config{
		Source:      rowdiff.Source{Records: source},
		Target:      rowdiff.Source{Records: target},
		PrimaryKeys: []string{"sku"},
		Rules:       []rowdiff.Rule{{ColumnNames: []string{"price"}, AbsoluteTolerance: new(0.005)}},
	}, rowdiff.Options{Examples: 10})
	source.Release()
	target.Release()
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range result.Examples {
		fmt.Printf("%s %s: %+v\n", d.Change, d.Key[0].Value, d.Cells)
	}
	// Output:
	// changed "B2": [{Column:price Source:5.0 Target:5.5}]
}

func prices(rows string) array.RecordReader {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "sku", Type: arrow.BinaryTypes.String},
		{Name: "price", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		log.Fatal(err)
	}
	reader, err := array.NewRecordReader(schema, []arrow.Record{record})
	record.Release()
	if err != nil {
		log.Fatal(err)
	}
	return reader
}
