package rowdiff_test

import (
	"bytes"
	"cmp"
	"fmt"
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	. "github.com/rowdiff/rowdiff"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAColumnThatTheTargetLacksIsDrift(t *testing.T) {
	for name, c := range map[string]struct {
		target  string
		edit    func(*Config)
		lost    []string
		ignored []string
	}{
		"dropped":          {"id,a\n1,x\n", func(*Config) {}, []string{"qty"}, nil},
		"renamed":          {"id,a,amount\n1,x,6\n", func(*Config) {}, []string{"qty"}, nil},
		"any threshold":    {"id,a\n1,x\n", func(c *Config) { c.Threshold = 1 }, []string{"qty"}, nil},
		"two in any case":  {"id,a,QTY,Qty\n1,x,5,5\n", func(*Config) {}, []string{"qty"}, nil},
		"gained":           {"id,a,qty,more\n1,x,5,1\n", func(*Config) {}, nil, nil},
		"intersection":     {"id,a\n1,x\n", func(c *Config) { c.SchemaMode = "intersection" }, nil, nil},
		"allowed":          {"id,a\n1,x\n", func(c *Config) { c.SchemaMode = "allow_removals" }, nil, nil},
		"by loose pattern": {"id,a,q2\n1,x,1\n", func(c *Config) { c.Rules = []Rule{{Pattern: "q", Ignore: true}} }, nil, []string{"qty", "q2"}},
	} {
		config := csvFiles(t, "id,a,qty\n1,x,5\n", c.target, "id")
		c.edit(config)
		r := mustRun(t, config, Options{})
		if match := c.lost == nil; r.IsMatch != match || r.IsPerfectMatch != match || !slices.Equal(r.ColumnsLost, c.lost) || !slices.Equal(r.ColumnsIgnored, c.ignored) {
			t.Errorf("%s: lost %v and ignored %v in\n%s", name, r.ColumnsLost, r.ColumnsIgnored, r.ReportSummary)
		}
		if strings.HasPrefix(r.ReportSummary, "MATCH") != r.IsMatch || !strings.Contains(r.ReportSummary, strings.Join(c.ignored, ", ")) {
			t.Errorf("%s: the report is\n%s", name, r.ReportSummary)
		}
	}
	for _, target := range []string{"1,x,7\n2,y,8\n", "1,X ,5\n2,y,6\n"} {
		if r := mustRun(t, csvFiles(t, "1,x,5\n2,y,6\n", target), Options{GuessKey: true}); r.IsMatch || !strings.Contains(r.ReportSummary, "has_header") {
			t.Errorf("files with no header give\n%s", r.ReportSummary)
		}
	}
}

func TestNamesPairAcrossCase(t *testing.T) {
	for _, key := range []string{"id", "ID"} {
		config := csvFiles(t, "id,QTY ,ssn,etl_at\n1,5,111,1\n", "ID,qty,SSN,ETL_AT\n1,6,222,2\n", key)
		config.Rules = []Rule{{Pattern: "ss", Mask: true}, {Pattern: "etl_", Ignore: true}}
		r := mustRun(t, config, Options{Examples: 1})
		want := []CellDifference{{"qty", "5", "6"}, {"SSN", "***", "***"}}
		if !slices.Equal(r.Examples[0].Cells, want) || len(r.ColumnsLost) > 0 || !strings.Contains(r.ReportSummary, `"QTY " with "qty"`) {
			t.Errorf("got %v in\n%s", r.Examples, r.ReportSummary)
		}
	}
	config := csvFiles(t, "id,QTY\n1,5\n", "id,qty\n1,5\n", "id")
	config.SchemaMode = "exact"
	_, err := runChecked(t, config, Options{})
	wantError[*ConfigError](t, err, "schema_mode is exact")
}

func TestTextThatAFormatCannotParseMatchesOnlyItself(t *testing.T) {
	const source, target = "id,at\n1,soon\n2,soon\n3,soon\n4,1.2.2025\n5,1.2.2025\n", "id,at\n1,soon\n2,late\n3,\n4,01.02.2025\n5,2025-02-01\n"
	for name, rule := range map[string]Rule{"alone": {}, "cast": {CastTo: "Date"}, "as text": {CastTo: "String"}, "zoned": {AssumeTimezone: "+01:00", TimeTolerance: "1h"}} {
		config := csvFiles(t, source, target, "id")
		rule.ColumnNames, rule.DatetimeFormat = []string{"at"}, "%d.%m.%Y"
		config.Rules, config.OutputPath = []Rule{rule}, t.TempDir()
		r := mustRun(t, config, Options{Examples: 1})
		if wantCounts(t, r, counts{5, 5, 0, 0, 3}); r.UnparsedValues["at"] != 6 || r.Examples[0].Cells[0] != (CellDifference{"at", `"soon"`, `"late"`}) {
			t.Errorf("%s: got %v and %v", name, r.UnparsedValues, r.Examples)
		}
		written := csvFiles(t, "", "id,at_source\n2,soon\n3,soon\n", "id")
		written.Source, written.SchemaMode = Source{Path: filepath.Join(config.OutputPath, "changed_rows.parquet")}, "intersection"
		wantCounts(t, mustRun(t, written, Options{}), counts{3, 2, 0, 1, 0})
		var emitted bytes.Buffer
		wantCounts(t, mustRun(t, config, Options{Emit: &emitted, EmitFormat: "arrow"}), counts{5, 5, 0, 0, 3})

		config.DefaultTreatNullAsEqual = new(true)
		wantCounts(t, mustRun(t, config, Options{}), counts{5, 5, 0, 0, 1})
		config.DefaultTreatNullAsEqual, config.Rules[0].TimeTolerance, config.PairBy = nil, "", "content"
		baseline := filepath.Join(t.TempDir(), "baseline.json")
		wantCounts(t, mustRun(t, config, Options{SaveBaseline: baseline}), counts{5, 5, 3, 3, 0})
		wantCounts(t, mustRun(t, config, Options{Baseline: baseline}), counts{5, 5, 0, 0, 0})
	}
	config := csvFiles(t, "at,a\nsoon,1\n", "at,a\nlate,1\n", "at")
	config.Rules = []Rule{{ColumnNames: []string{"at"}, DatetimeFormat: "%F"}}
	_, err := runChecked(t, config, Options{})
	wantError[*DataIntegrityError](t, err, "row 1", "datetime_format")
}

// typedFile writes an Arrow file with an id from 1, and a column v of some type from JSON values.
func typedFile(t *testing.T, kind arrow.DataType, values string) Source {
	t.Helper()
	column, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader("["+values+"]"))
	if err != nil {
		t.Fatal(err)
	}
	ids := array.NewInt64Builder(memory.DefaultAllocator)
	for id := range column.Len() {
		ids.Append(int64(id + 1))
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "v", Type: kind, Nullable: true}}, nil)
	var out bytes.Buffer
	writer := ipc.NewWriter(&out, ipc.WithSchema(schema))
	if err := writer.Write(array.NewRecord(schema, []arrow.Array{ids.NewArray(), column}, -1)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return Source{Path: writeFile(t, "typed.arrow", out.String())}
}

// textFile writes a CSV file with an id from 1, and a column v of some cells that have | between them.
func textFile(t *testing.T, cells string) Source {
	t.Helper()
	text := "id,v\n"
	for i, cell := range strings.Split(cells, "|") {
		text += string(rune('1'+i)) + `,"` + cell + "\"\n"
	}
	return Source{Path: writeFile(t, "text.csv", text)}
}

func TestTextIsReadAsTheTypeThatItFaces(t *testing.T) {
	const uuid, itsBytes = "00112233-4455-6677-8899-aabbccddeeff", `"ABEiM0RVZneImaq7zN3u/w=="`
	date, stamp, float := arrow.FixedWidthTypes.Date32, &arrow.TimestampType{Unit: arrow.Microsecond}, arrow.PrimitiveTypes.Float64
	for _, c := range []struct {
		cells  string
		kind   arrow.DataType
		values string
		// differing counts the rows, and stray says that the one that differs does not read.
		differing int64
		stray     bool
	}{
		{"25/03/2025|01/02/2025|02/03/2025", date, `"2025-03-25", "2025-02-01", "2025-02-03"`, 1, false},
		{"March 4, 2025|5-Mar-2025", date, `"2025-03-04", "2025-03-05"`, 0, false},
		{"3/25/2025 1:02 PM|3/4/2025", stamp, `"2025-03-25 13:02:00", "2025-03-04"`, 0, false},
		{"25/03/2025 01:02:03.0000001|26/03/2025", stamp, `"2025-03-25 01:02:03", "2025-03-26"`, 1, false},
		{"2025-03-25 01:02:03|unknown|2025-03-26T00:00:00", stamp, `"2025-03-25 01:02:03", null, "2025-03-26"`, 1, true},
		{"1,234.50|2|-3,000", float, `1234.5, 2, -3000`, 0, false},
		{"1.234,50|2.000|0,5", float, `1234.5, 2, 0.5`, 1, false},
		{"1.50|N/A|3", float, `1.5, 0, 3`, 1, true},
		{"0.1|16777216.0|0.30000001", arrow.PrimitiveTypes.Float32, `0.1, 16777216, 0.3`, 1, false},
		{"t|f", arrow.FixedWidthTypes.Boolean, `true, false`, 0, false},
		{"t|f|maybe", arrow.FixedWidthTypes.Boolean, `true, false, false`, 1, true},
		{"01:02:03.500|04:05:06", arrow.FixedWidthTypes.Time64us, `"01:02:03.5", "04:05:06"`, 0, false},
		{"1234|5678", arrow.BinaryTypes.Binary, `"MTIzNA==", "NTY3OA=="`, 0, false},
		{"cafe|beef", arrow.BinaryTypes.Binary, `"yv4=", "YmVlZg=="`, 1, false},
		{"ann|bob", arrow.BinaryTypes.Binary, `"YW5u", "Ym9i"`, 0, false},
		{uuid + `|\x00ff|0A`, arrow.BinaryTypes.Binary, itsBytes + `, "AP8=", "Cw=="`, 1, false},
	} {
		for _, swapped := range []bool{false, true} {
			config, rows := &Config{Source: textFile(t, c.cells), Target: typedFile(t, c.kind, c.values)}, int64(strings.Count(c.cells, "|")+1)
			text := must(os.ReadFile(config.Source.Path))
			if swapped {
				config.Source, config.Target = config.Target, config.Source
			}
			t.Run(c.cells, func(t *testing.T) {
				config.PrimaryKeys, config.OutputPath = []string{"id"}, t.TempDir()
				wantCounts(t, mustRun(t, config, Options{}), counts{rows, rows, 0, 0, c.differing})
				wantCounts(t, mustRun(t, config, Options{Emit: new(bytes.Buffer), EmitFormat: "arrow"}), counts{rows, rows, 0, 0, c.differing})
				piped := *config
				[]*Source{&piped.Source, &piped.Target}[map[bool]int{true: 1}[swapped]].Path = "-"
				wantCounts(t, mustRun(t, &piped, Options{Stdin: bytes.NewReader(text)}), counts{rows, rows, 0, 0, c.differing})
				config.PairBy = "content"
				wantCounts(t, mustRun(t, config, Options{}.Tuned(Tuning{ForceSpill: true})), counts{rows, rows, c.differing, c.differing, 0})

				config.PairBy, config.PrimaryKeys = "", []string{"id", "v"}
				if r, err := runChecked(t, config, Options{}); c.stray {
					wantError[*ConfigError](t, err, "cannot pair", "such as")
				} else {
					wantCounts(t, must(r, err), counts{rows, rows, c.differing, c.differing, 0})
				}
			})
		}
	}
	stored := &Config{Source: typedFile(t, arrow.BinaryTypes.String, `"`+uuid+`", "00ff"`), Target: typedFile(t, arrow.BinaryTypes.Binary, itsBytes+`, "AP8="`)}
	for key, want := range map[string]counts{"id": {2, 2, 0, 0, 1}, "v": {2, 2, 1, 1, 0}} {
		stored.PrimaryKeys = []string{key}
		wantCounts(t, mustRun(t, stored, Options{}), want)
	}
	bits := &Config{Source: typedFile(t, arrow.BinaryTypes.Binary, `"AQ==", "AA==", "Ag=="`), Target: typedFile(t, arrow.FixedWidthTypes.Boolean, `true, false, true`)}
	bits.PrimaryKeys = []string{"id"}
	wantCounts(t, mustRun(t, bits, Options{}), counts{3, 3, 0, 0, 1})
}

func TestRulesReachTextThatIsReadAsAType(t *testing.T) {
	config := &Config{Source: textFile(t, "1,000.4|-999|n/a|007|x"), Target: typedFile(t, arrow.PrimitiveTypes.Int64, "1000, null, null, 7, 0"), PrimaryKeys: []string{"id"}}
	config.Rules = []Rule{{ColumnNames: []string{"v"}, AbsoluteTolerance: new(0.5), NullValues: []Sentinel{NumberSentinel(-999), TextSentinel("n/a")}}}
	r := mustRun(t, config, Options{Examples: 5})
	if wantCounts(t, r, counts{5, 5, 0, 0, 2}); r.Examples[0].Cells[0].Source != `"007"` || !strings.Contains(r.ReportSummary, "1,234.50") {
		t.Errorf("got %v in\n%s", r.Examples, r.ReportSummary)
	}
}

func TestTheOtherSideNeverChoosesASpelling(t *testing.T) {
	for cells, c := range map[string]struct {
		kind    arrow.DataType
		values  string
		phrases []string
	}{
		"01/02/2025|03/04/2025": {arrow.FixedWidthTypes.Date32, `"2025-02-01", "2025-04-03"`, []string{`"2025-02-01" or "2025-01-02"`, "'%d/%m/%Y'", "'%m/%d/%Y'"}},
		"25/03/25|26/03/25":     {arrow.FixedWidthTypes.Date32, `"2025-03-25", "2025-03-26"`, []string{"century", "'%d/%m/%y'"}},
		"1,234|5":               {arrow.PrimitiveTypes.Float64, `1234, 5`, []string{`"1234" or "1.234"`, "decimal_comma", "thousands"}},
	} {
		config := &Config{Source: textFile(t, cells), Target: typedFile(t, c.kind, c.values), PrimaryKeys: []string{"id"}}
		_, err := runChecked(t, config, Options{})
		wantError[*ConfigError](t, err, append(c.phrases, `column "v"`)...)
		config.Rules = []Rule{{ColumnNames: []string{"v"}, Mask: true}}
		if _, err := runChecked(t, config, Options{}); err == nil || strings.Contains(err.Error(), "25") || strings.Contains(err.Error(), "234") {
			t.Errorf("masked, got %v", err)
		}
	}
}

func TestAStrayIsNeverScaledOrRegrouped(t *testing.T) {
	float := arrow.PrimitiveTypes.Float64
	config := &Config{Source: textFile(t, "1.234,5|2.000,5|1.5"), Target: typedFile(t, float, "12.345, 20.005, 1.5"), PrimaryKeys: []string{"id"}}
	config.Rules = []Rule{{ColumnNames: []string{"v"}, MultiplyBy: "0.01"}}
	wantCounts(t, mustRun(t, config, Options{}), counts{3, 3, 0, 0, 1})

	config.Rules, config.Source.Path = nil, writeFile(t, "mixed.json", `[{"id":1,"v":1.234},{"id":2,"v":"3,5"},{"id":3,"v":"4,5"}]`)
	for values, changed := range map[string]int64{"1234, 3.5, 4.5": 3, "1.234, 3.5, 4.5": 2} {
		config.Target = typedFile(t, float, values)
		wantCounts(t, mustRun(t, config, Options{}), counts{3, 3, 0, 0, changed})
	}
}

func TestRowsAreNeitherTakenForTitlesNorFolded(t *testing.T) {
	for text, option := range map[string]string{
		"alice,,\nbob,x,unknown\ncy,y,2\nd,z,3\n": "skip_rows",
		"id,n,q\n1,\"a,5\n2,b\n3,c\",7\n":         "quote_char",
	} {
		config := csvFiles(t, text, text)
		config.PairBy = "position"
		_, err := runChecked(t, config, Options{})
		wantError[*ConnectorError](t, err, option)
	}
}

func TestLeavesOfTwoJSONFilesAreTypedTogether(t *testing.T) {
	config := &Config{PrimaryKeys: []string{"id"}}
	config.Source.Path = writeFile(t, "old.json", `[{"id":1,"v":[1]}, {"id":2,"v":[1]}, {"id":3,"v":[10]}, {"id":4,"v":[1.0]}]`)
	config.Target.Path = writeFile(t, "new.json", `[{"id":1,"v":[true]}, {"id":2,"v":["01"]}, {"id":3,"v":["1e1"]}, {"id":4,"v":[1]}]`)
	wantCounts(t, mustRun(t, config, Options{}), counts{4, 4, 0, 0, 3})
}

func TestAPartWithNoHeaderDoesNotVanish(t *testing.T) {
	config := csvFiles(t, "id,v\n1,a\n", "id,v\n1,a\n", "id")
	config.Target = Source{Path: filepath.Dir(config.Target.Path), Options: FileOptions{UnionByName: true}}
	if err := os.WriteFile(filepath.Join(config.Target.Path, "part2.csv"), []byte("2,b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := runChecked(t, config, Options{})
	wantError[*ConnectorError](t, err, "part2.csv", "shares no column")
}

func TestAnInputBehindALinkIsKept(t *testing.T) {
	input, folder := writeFile(t, "added_rows.csv", "id,v\n1,a\n"), t.TempDir()
	if err := os.Symlink(input, filepath.Join(folder, "part.csv")); err != nil {
		t.Skip(err)
	}
	config := csvFiles(t, "", "id,v\n1,b\n", "id")
	config.Source.Path, config.OutputPath = folder, filepath.Dir(input)
	mustRun(t, config, Options{})
	config.OutputFormat = "csv"
	_, err := runChecked(t, config, Options{})
	wantError[*ConfigError](t, err, "read as the source")
	if _, err := os.Stat(input); err != nil {
		t.Error(err)
	}
}

func TestSlipsThatWouldHideDriftAreErrors(t *testing.T) {
	baseline := writeFile(t, "baseline.json", `{"version": 2, "primary_keys": ["id"], "changed": [{"key": {"id": 1}, "columns": ["v"], "digest": {"V": "0011223344556677"}}]}`)
	_, err := runChecked(t, csvFiles(t, "id,v\n1,a\n", "id,v\n1,b\n", "id"), Options{Baseline: baseline})
	wantError[*ConfigError](t, err, `digest for "V"`)

	t.Setenv("DAY", "")
	_, err = Parse("rowdiff.yaml", []byte("output_path: out/${DAY}"))
	wantError[*ConfigError](t, err, "DAY", "empty")

	config := csvFiles(t, "id,v\n1,a\n,\n", "id,v\n1,a\n")
	config.PairBy = "content"
	if r := mustRun(t, config, Options{}); len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "ends in 1 row with no value") {
		t.Errorf("got the warnings %q", r.Warnings)
	}
}

func TestTheFilesOfAFolderAgreeOnTheirDecimalMark(t *testing.T) {
	config := &Config{Source: Source{Path: filepath.Dir(writeFile(t, "1.csv", "id;v\n1;1,5\n"))}, PrimaryKeys: []string{"id"}}
	if err := os.WriteFile(filepath.Join(config.Source.Path, "2.csv"), []byte("id;v\n2;1.234\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	config.Target = typedFile(t, arrow.PrimitiveTypes.Float64, "1.5, 1234")
	_, err := runChecked(t, config, Options{})
	wantError[*ConnectorError](t, err, "decimal commas", "thousands")
	config.Source.Options.Thousands = "."
	wantCounts(t, mustRun(t, config, Options{}), counts{2, 2, 0, 0, 0})
}

func TestUnitsZonesAndJSON(t *testing.T) {
	naive, zoned := &arrow.TimestampType{Unit: arrow.Millisecond}, &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	whole, float, text := arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String
	const berlin = "assume_timezone: Europe/Berlin"
	for name, c := range map[string]struct {
		rule, source, target string
		kinds                [2]arrow.DataType
		// changed lists the rows that differ. fault is part of an error, and warning of a warning.
		changed, fault, warning string
	}{
		"an hour that repeats": {
			rule: berlin, kinds: [2]arrow.DataType{naive, zoned}, changed: "1",
			source: `"2024-10-27 02:30:00"|"2024-10-27 02:30:00"|"2024-10-27 03:00:00"`, target: `"2024-10-27 00:30:00"|"2024-10-27 01:30:00"|"2024-10-27 02:00:00"`,
		},
		"an hour that is skipped": {rule: berlin, source: "2024-01-01 00:00:00|2024-03-31 02:30:00", target: "2024-01-01 00:00:00Z|", fault: "source row 2: column \"v\" holds 2024-03-31 02:30:00.000000, which the clocks of Europe/Berlin never showed"},
		"a naive target":          {rule: berlin + ", timezone: UTC", source: "2024-07-01T10:00:00Z|2024-07-01T10:00:00Z", target: "2024-07-01 12:00:00|2024-07-01 10:00:00", changed: "1"},
		"a zone after a format":   {rule: `datetime_format: "%d.%m.%Y %H", assume_timezone: "-0330"`, kinds: [2]arrow.DataType{nil, zoned}, source: "1.2.2024 10", target: `"2024-02-01 13:30:00"`},
		"some offsets only":       {rule: berlin, source: "2024-01-01 00:00:00|2024-01-01 00:00:00Z", target: "2024-01-01 00:00:00Z|", fault: "an offset in some values only"},
		"no naive side":           {rule: berlin, source: "2024-01-01 00:00:00Z", target: "2024-01-01 01:00:00+01:00", warning: "assume_timezone does nothing"},
		"text would be UTC":       {rule: berlin, kinds: [2]arrow.DataType{naive, text}, source: `"2024-01-01 05:00:00"`, target: `"2024-01-01 04:00:00"`, fault: "is String in the target, which assume_timezone cannot"},
		"a date would be UTC":     {rule: berlin, kinds: [2]arrow.DataType{arrow.FixedWidthTypes.Date32, naive}, source: `"2024-01-01"`, target: `"2024-01-01 01:00:00"`, fault: "cast_to: Date"},
		"an epoch":                {rule: berlin + `, datetime_format: "%s"`, kinds: [2]arrow.DataType{nil, zoned}, source: "1704085200", target: `"2024-01-01 05:00:00"`, warning: "does nothing"},
		"no such zone":            {rule: "assume_timezone: Mars/Olympus", fault: `rules[0].assume_timezone cannot be "Mars/Olympus"`},

		"a gap either way": {
			rule: "time_tolerance: 500ms", changed: "2 3",
			source: "2024-01-01 00:00:00|2024-01-01 00:00:00.25|2024-01-01 00:00:00|0001-01-01", target: "2023-12-31T23:59:59.5|2024-01-01 00:00:00.75|2024-01-01 00:00:00.500000001|9999-01-01",
		},
		"a gap to text":     {rule: "time_tolerance: 1h", kinds: [2]arrow.DataType{arrow.FixedWidthTypes.Date32, text}, source: `"2024-01-02"|"2024-01-02"`, target: `"2024-01-01 23:00:00"|"soon"`, changed: "1"},
		"a gap for numbers": {rule: "time_tolerance: 1s", source: "1", target: "2", changed: "0", warning: "time_tolerance does nothing"},
		"a gap of no unit":  {rule: "time_tolerance: 5", fault: `time_tolerance cannot be "5"`},

		"cents":              {rule: "multiply_by: 0.01", kinds: [2]arrow.DataType{whole, float}, source: "1999|1999|null", target: "19.99|19.990000000000002|null", changed: "1"},
		"dollars":            {rule: "multiply_by: 100", kinds: [2]arrow.DataType{float, whole}, source: "19.99|0.07|0.071", target: "1999|7|7", changed: "2"},
		"beyond 64 bits":     {rule: "multiply_by: -1e20", kinds: [2]arrow.DataType{whole, nil}, source: "9007199254740992|1", target: "-900719925474099200000000000000000000|-100000000000000000001", changed: "1"},
		"untyped numbers":    {rule: "multiply_by: -2.5", source: "1e3|inf|NaN|.1|inf", target: "-2500|-inf|NaN|-0.25|inf", changed: "4"},
		"after a cast":       {rule: "regex_replace: {'¢': ''}, cast_to: Float64, multiply_by: .01", source: "57¢", target: "0.57"},
		"out of range":       {rule: "multiply_by: 10", kinds: [2]arrow.DataType{float, nil}, source: "1e308", target: "inf", fault: "too large or too small for a float"},
		"a factor for text":  {rule: "multiply_by: 10", source: "a", target: "a", warning: "multiply_by does nothing"},
		"a factor of zero":   {rule: "multiply_by: 0.0", fault: `multiply_by cannot be "0.0"`},
		"a factor in a word": {rule: "multiply_by: ten", fault: `multiply_by cannot be "ten"`},

		"JSON or text":      {rule: "compare_as: json", kinds: [2]arrow.DataType{text, text}, source: `"[1.0]"|"[1,"|"[1,"|"null"`, target: `"[ 1 ]"|"[1,"|"[1 ,"|null`, changed: "2 3"},
		"JSON and a list":   {rule: "compare_as: json", kinds: [2]arrow.DataType{text, arrow.ListOf(whole)}, source: `"[1, 2]"|"[2, 1]"`, target: `[1,2]|[1,2]`, changed: "1"},
		"JSON is not fuzzy": {rule: "compare_as: json, max_levenshtein_distance: 1", source: "[1]|ab", target: "[2]|ac", changed: "0"},
		"another language":  {rule: "compare_as: xml", fault: `compare_as cannot be "xml"`},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := Parse("c.yaml", []byte("primary_keys: [id]\nrules: [{column_names: [v], "+c.rule+"}]"))
			var r *Result
			if err == nil {
				config.Source, config.Target = oneColumn(t, c.kinds[0], c.source), oneColumn(t, c.kinds[1], c.target)
				r, err = runChecked(t, config, Options{Examples: 10})
			}
			if c.fault != "" || err != nil {
				wantError[error](t, err, cmp.Or(c.fault, "no error"))
				return
			}
			var changed []string
			for _, e := range r.Examples {
				changed = append(changed, e.Key[0].Value)
			}
			if warnings := strings.Join(r.Warnings, ""); strings.Join(changed, " ") != c.changed || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("got %v and the warnings %q", r.Examples, r.Warnings)
			}
		})
	}
}

func TestEqualJSONPairsFirst(t *testing.T) {
	for _, pairing := range []string{"pair_by: content", "primary_keys: [id]\nduplicate_keys: pair"} {
		config := csvFiles(t, "id,v\n1,[ 2]\n1,[1]\n", "id,v\n1,[ 1]\n1,[2.0]\n")
		parsed := mustParse(t, pairing+"\nrules: [{column_names: [v], compare_as: json}]")
		parsed.Source, parsed.Target = config.Source, config.Target
		wantCounts(t, mustRun(t, parsed, Options{}), counts{source: 2, target: 2})
	}
}

func TestRowsOfOneKeyKeepTheirOrderInFilesAndBaselines(t *testing.T) {
	var source, target strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&source, "1,%d,a\n", (i*7)%3000)
		fmt.Fprintf(&target, "1,%d,%c\n", i, "ab"[min(1, i%1000)^1])
	}
	config := csvFiles(t, "id,n,v\n"+source.String()+"1,-1,a\n2,0,a\n", "id,n,v\n2,0,a\n"+target.String(), "id")
	config.DuplicateKeys, config.OutputFormat = "pair", "csv"
	for _, options := range []Options{{}, Options{Threads: 3}.Tuned(Tuning{ForceSpill: true})} {
		config.OutputPath = t.TempDir()
		options.SaveBaseline = filepath.Join(config.OutputPath, "accepted.json")
		r := mustRun(t, config, options)
		wantCounts(t, r, counts{3002, 3001, 0, 1, 3})
		if !strings.Contains(r.ReportSummary, "1 key in the source, 1 in the target") {
			t.Error(r.ReportSummary)
		}
		const want = "id,n_source,n_target,n_is_match,v_source,v_target,v_is_match\n1,-1,0,false,a,b,false\n1,0,1000,false,a,b,false\n1,1000,2000,false,a,b,false\n"
		if got := string(must(os.ReadFile(filepath.Join(config.OutputPath, "changed_rows.csv")))); got != want {
			t.Errorf("got %s", got)
		}
		options.Baseline, options.SaveBaseline = options.SaveBaseline, ""
		wantCounts(t, mustRun(t, config, options), counts{source: 3002, target: 3001})
		// An entry accepts one row with its values. A fourth changed one of the same key counts, as does the one that it gives a new partner.
		worse := *config
		worse.Target.Path = writeFile(t, "worse.csv", "id,n,v\n2,0,a\n"+strings.Replace(target.String(), "1,5,a", "1,5,z", 1))
		wantCounts(t, mustRun(t, &worse, options), counts{3002, 3001, 0, 0, 2})
	}
}

func TestAMaskNeverFailsInSilence(t *testing.T) {
	config := csvFiles(t, "id,ssn\n1,a\n", "id,ssn\n1,b\n", "id")
	config.Rules = []Rule{{ColumnNames: []string{"SSN", "tax_id"}, Mask: true}, {Pattern: "card", Mask: true}}
	r := mustRun(t, config, Options{Examples: 1})
	const want = `[{ssn *** ***}] [There is no column "tax_id" to mask. The pattern of rules[1] matches no column, so it masks nothing.]`
	if got := fmt.Sprint(r.Examples[0].Cells, r.Warnings); got != want {
		t.Error(got)
	}
}

func TestARuleStaysWithItsColumnWhenAnotherTakesItsName(t *testing.T) {
	rename := func(from, to string) Rule { return Rule{ColumnNames: []string{from}, RenameTo: to} }
	loose := rename("a", "b")
	loose.AbsoluteTolerance = new(5.0)
	for name, c := range map[string]struct {
		rules  []Rule
		ignore []string
	}{
		"ignored by a rule": {rules: []Rule{{ColumnNames: []string{"a"}, Ignore: true}, rename("b", "a")}},
		"ignored by a flag": {rules: []Rule{rename("b", "a")}, ignore: []string{"a"}},
		"swapped":           {rules: []Rule{loose, rename("b", "a")}},
	} {
		config := csvFiles(t, "id,a,b\n1,7,100\n", "id,a,b\n1,104,9\n", "id")
		config.Rules = c.rules
		if got := mustRun(t, config, Options{Ignore: c.ignore}).ColumnMismatches; !maps.Equal(got, map[string]int64{"a": 1}) {
			t.Errorf("%s: the mismatches are %v", name, got)
		}
	}
}

func TestARowOfNULLsCountsWithoutAKey(t *testing.T) {
	for _, pairBy := range []string{"position", "content"} {
		config := csvFiles(t, "a,b\n1,x\n,\n2,y\n", "a,b\n1,x\n2,y\n")
		config.PairBy = pairBy
		if r := mustRun(t, config, Options{}); r.IsMatch || r.RemovedCount != 1 {
			t.Errorf("by %s:\n%s", pairBy, r.ReportSummary)
		}
	}
}

func TestOnlyResultFilesGuardFormulas(t *testing.T) {
	config := csvFiles(t, "id,f,n\n1,=1+1,-5\n", "id,f,n\n2,x,1\n", "id")
	config.OutputPath, config.OutputFormat = t.TempDir(), "csv"
	var emitted bytes.Buffer
	mustRun(t, config, Options{Emit: &emitted, EmitFormat: "csv"})
	saved, err := os.ReadFile(filepath.Join(config.OutputPath, "removed_rows.csv"))
	if err != nil || string(saved) != "id,f,n\n1,'=1+1,-5\n" || !strings.Contains(emitted.String(), ",=1+1,") {
		t.Errorf("saved %q, %v, and emitted %q", saved, err, &emitted)
	}
}

func TestCharactersOfCSVSyntaxAreChecked(t *testing.T) {
	for want, options := range map[string]FileOptions{
		"separator is a backslash and a t":   {Separator: `\t`},
		"separator holds a line end":         {Separator: ";\n"},
		"separator holds the quote":          {Separator: `","`},
		"separator holds the escape":         {Separator: "^^", Escape: "^"},
		"escape must be one ASCII":           {Escape: `\\`},
		"thousands must be one character":    {Thousands: "0"},
		"thousands is also the decimal mark": {Thousands: ",", DecimalComma: new(true)},
	} {
		config := csvFiles(t, "id\n1\n", "id\n1\n", "id")
		config.Source.Options = options
		if _, err := Run(t.Context(), config, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
