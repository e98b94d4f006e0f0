//go:build full

package iceberg

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	format "github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// defaults lists a type, an initial default, and how it is shown.
func defaults() [][3]string {
	return [][3]string{
		{`"boolean"`, `true`, `true`},
		{`"long"`, `9007199254740993`, `9007199254740993`},
		{`"float"`, `0.1`, `0.1`},
		{`"decimal(38, 2)"`, `"-123456789012345678901234.50"`, `-123456789012345678901234.50`},
		{`"date"`, `"1969-12-31"`, `1969-12-31`},
		{`"time"`, `"22:31:08.123456"`, `22:31:08.123456`},
		{`"timestamptz"`, `"2017-11-16T22:31:08.123456+01:00"`, `2017-11-16 21:31:08.123456+00:00`},
		{`"timestamp_ns"`, `"2017-11-16T22:31:08.123456789"`, `2017-11-16 22:31:08.123456789`},
		{`"timestamptz_ns"`, `"2017-11-16T22:31:08.123456789+00:00"`, `2017-11-16 22:31:08.123456789+00:00`},
		{`"string"`, `"null"`, `"null"`},
		{`"uuid"`, `"F79C3E09-677C-4BBD-A479-3F349CB785E7"`, `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`},
		{`"fixed[2]"`, `"00FF"`, `0x00ff`},
		{`"unknown"`, `null`, `NULL`},
		{`{"type":"list","element-id":3,"element":"int"}`, `[1,null]`, `[1, NULL]`},
		{`{"type":"map","key-id":3,"key":"string","value-id":4,"value":"int"}`, `{"keys":["a"],"values":[1]}`, `{"a": 1}`},
		{columns(`3 a "int","initial-default":7`, "4 b int"), `{"4":1}`, `{"a": 7, "b": 1}`},
	}
}

func withDefault(t *testing.T, typ, literal string) string {
	b := build(t, 3, columns("1 id long", "9 x int"))
	addData(b, 1, nil, row{ID: 1})
	edit(t, b.commit(), `"type":"int"`, `"type":`+typ+`,"initial-default":`+literal)
	return b.folder
}

func TestInitialDefaults(t *testing.T) {
	for _, c := range defaults() {
		wantRows(t, withDefault(t, c[0], c[1]), "1|"+c[2])
	}
	for _, c := range [][2]string{{`"int"`, `3000000000`}, {`"decimal(4,1)"`, `"1.25"`}, {`"date"`, `"soon"`}} {
		wantError(t, withDefault(t, c[0], c[1]), `the default of the field "x"`)
	}
}

func TestADefaultIsOnlyForFilesWithoutTheField(t *testing.T) {
	type bare struct {
		ID int64 `parquet:"id,id(1)"`
	}
	b := build(t, 3, columns("1 id long", `2 name "string","initial-default":"none"`))
	addData(b, 1, nil, bare{1})
	addData(b, 2, nil, row{ID: 2}, row{ID: 3, Name: new("c")})
	wantRows(t, b.commit(), `1|"none"`, `2|NULL`, `3|"c"`)
}

func TestPartitionValuesThatFilesLack(t *testing.T) {
	const id = "f79c3e09-677c-4bbd-a479-3f349cb785e7"
	for _, c := range []struct {
		typ   string
		value any
		want  string
	}{
		{"boolean", true, "true"},
		{"int", int32(-1), "-1"},
		{"long", int64(1<<53 + 1), "9007199254740993"},
		{"float", float32(0.1), "0.1"},
		{"double", 0.1, "0.1"},
		{"decimal(20, 2)", format.Decimal{Val: decimal128.FromI64(-150), Scale: 2}, "-1.50"},
		{"date", format.Date(-1), "1969-12-31"},
		{"time", format.Time(1), "00:00:00.000001"},
		{"timestamp", format.Timestamp(-1), "1969-12-31 23:59:59.999999"},
		{"timestamptz", format.Timestamp(1), "1970-01-01 00:00:00.000001+00:00"},
		{"string", "", `""`},
		{"string", nil, "NULL"},
		{"uuid", uuid.MustParse(id), `"` + id + `"`},
		{"binary", []byte{1}, "0x01"},
		{"fixed[2]", []byte{1, 2}, "0x0102"},
	} {
		t.Run(c.typ, func(t *testing.T) {
			b := build(t, 2, columns("1 id long", "9 x "+c.typ), 9)
			addData(b, 1, []any{c.value}, row{ID: 1})
			wantRows(t, b.commit(), "1|"+c.want)
		})
	}
}

func TestNanosecondsAndBareUUIDs(t *testing.T) {
	type stored struct {
		Naive int64    `parquet:"a,id(1),timestamp(nanosecond:local)"`
		Zoned int64    `parquet:"b,id(2),timestamp(nanosecond)"`
		ID    [16]byte `parquet:"c,id(3)"`
	}
	b := build(t, 3, columns("1 a timestamp_ns", "2 b timestamptz_ns", "3 c uuid"))
	addData(b, 1, nil, stored{-1, 1, [16]byte{0xAB, 15: 1}})
	wantRows(t, b.commit(), `1969-12-31 23:59:59.999999999|1970-01-01 00:00:00.000000001+00:00|"ab000000-0000-0000-0000-000000000001"`)
}

func TestFilesThatAreRefused(t *testing.T) {
	for want, l := range map[string]listing{
		`the format "ORC"`:              {rows: 1, format: format.OrcFile},
		`the format "AVRO"`:             {rows: 1, format: format.AvroFile},
		"encrypted":                     {rows: 1, finish: func(f *format.DataFileBuilder) { f.KeyMetadata([]byte("key")) }},
		"but the table lists it with 2": {rows: 2},
	} {
		b := build(t, 2, columns("1 id long"))
		b.add(l, parquetOf(t, row{ID: 1}))
		wantError(t, b.commit(), want)
	}
}
