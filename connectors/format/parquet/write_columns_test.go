package parquet_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/format/parquet"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestColumnsAreWrittenAsRowsAre(t *testing.T) {
	var fields []value.Field
	for _, s := range samples() {
		fields = append(fields, s.Field)
	}
	copied := map[value.Kind]bool{}
	for seed := range uint64(20) {
		r, pool := rand.New(rand.NewPCG(seed, 5)), stream.NewPool(64*stream.MiB)
		var files [2]bytes.Buffer
		var writers [2]stream.Writer
		var parts [2]stream.Part
		for i := range files {
			var err error
			writers[i], err = parquet.NewWriter(&files[i], fields)
			check(t, err)
			parts[i] = writers[i].NewPart()
		}
		for range 4 {
			rows, columns := 1+r.IntN(1+r.IntN(40)), make([]*stream.Vector, len(fields))
			for i := range columns {
				columns[i] = randomVector(r, pool, &fields[i].Type, rows)
				copied[fields[i].Type.Kind] = copied[fields[i].Type.Kind] || parquet.CopiesVector(columns[i])
			}
			check(t, parts[0].(stream.ColumnPart).WriteColumns(columns))
			for row, values := 0, make([]value.Value, len(fields)); row < rows; row++ {
				for i := range values {
					columns[i].Load(&values[i], row)
				}
				check(t, parts[1].Write(values))
			}
		}
		for i, part := range parts {
			check(t, part.Encode())
			check(t, part.Append())
			check(t, writers[i].Close())
		}
		if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
			t.Fatalf("seed %d: the files differ", seed)
		}
	}
	for kind := value.Bool; !kind.Nested(); kind++ {
		if !copied[kind] && kind != value.Number {
			t.Errorf("no column of kind %d was copied", kind)
		}
	}
}

func randomVector(r *rand.Rand, pool *stream.Pool, t *value.Type, rows int) *stream.Vector {
	builder, nulls, valid := stream.NewBuilder(pool, t), r.IntN(2) == 0 || t.Kind == value.Null, r.IntN(2) == 0
	for builder.Rows() < rows {
		v := randomValue(r, t)
		if t.Kind == value.Text && valid {
			v.Bytes = bytes.Repeat(bytes.ToValidUTF8(v.Bytes, nil), 1+r.IntN(6))
		}
		if nulls || v.Kind != value.Null {
			builder.AppendValue(&v)
		}
	}
	return new(stream.View(t, builder.Finish()))
}
