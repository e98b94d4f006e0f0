package stages

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stages/pattern"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/strptime"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func replacing(source, template string) *pattern.Replacement {
	return must(pattern.Compile(source)).Replace(template)
}

func castTo(name string) *value.Type {
	t, _ := value.CastType(name)
	return &t
}

func sentinels(cells ...typed) (values []value.Value) {
	for _, cell := range cells {
		values = append(values, *cell.value())
	}
	return values
}

// rig holds the source's stages for columns of one type, named a, b and so on, under one rule.
type rig struct {
	pool   *stream.Pool
	plan   *plan.Plan
	stages []*Stage
}

func newRig(t *testing.T, rule plan.Rule, typ value.Type, columns int) *rig {
	t.Helper()
	var schema plan.Schema
	for i := range columns {
		schema.Fields = append(schema.Fields, value.Field{Name: string(rune('a' + i)), Type: typ})
	}
	settings := &plan.Settings{PairBy: plan.ByPosition, SchemaMode: "exact", Default: rule}
	r := &rig{pool: connectortest.Env(t).Pool, plan: must(plan.Resolve(settings, [2]plan.Schema{schema, schema}))}
	r.stages = For(r.plan, stream.Source, r.pool, stream.Budget{Limit: 8 * stream.MiB})
	for _, stage := range r.stages {
		t.Cleanup(stage.Close)
	}
	return r
}

func (r *rig) column(cells ...typed) arrow.ArrayData {
	builder := stream.NewBuilder(r.pool, &r.plan.Columns[0].Sides[stream.Source].Read)
	for _, cell := range cells {
		builder.AppendValue(cell.value())
	}
	return builder.Finish()
}

// apply takes over columns that follow 100 rows of their table, and shows what the stages make of the first.
func (r *rig) apply(columns ...arrow.ArrayData) (shown []string, err error) {
	batch := &stream.Batch{Rows: columns[0].Len(), Columns: columns, First: 100}
	defer batch.Release()
	for _, stage := range r.stages {
		if err := stage.Apply(batch); err != nil {
			return nil, err
		}
	}
	result := stream.View(&r.plan.Columns[0].Sides[stream.Source].Type, batch.Columns[0])
	for row := range batch.Rows {
		var v value.Value
		result.Load(&v, row)
		shown = append(shown, string(value.AppendShown(nil, &v)))
	}
	return shown, nil
}

func (r *rig) unparsed() map[string]int64 {
	counts := map[string]int64{}
	for _, stage := range r.stages {
		stage.AddUnparsed(counts)
	}
	return counts
}

func texts(all ...string) (cells []typed) {
	for _, s := range all {
		cells = append(cells, text(s))
	}
	return cells
}

type stageCase struct {
	rule  plan.Rule
	cells []typed
	want  string
}

func stageCases() map[string]stageCase {
	nulls := plan.Rule{Sentinels: sentinels(text("N/A"), text(""), number("-999"), number("-99.9"), boolean(false))}
	pad := plan.Rule{PadZeros: new(4)}
	return map[string]stageCase{
		"text sentinels":    {nulls, texts("N/A", "", "n/a", "-999", "false"), `NULL NULL "n/a" "-999" "false"`},
		"integer sentinels": {nulls, []typed{integer(-999), integer(-99), integer(0)}, `NULL -99 0`},
		"number sentinels":  {nulls, []typed{number("-999.00"), number("-99.91")}, `NULL -99.91`},
		"float32 sentinels": {nulls, []typed{single(-99.9), single(math.NaN())}, `NULL NaN`},
		"boolean sentinels": {nulls, []typed{boolean(false), boolean(true)}, `NULL true`},
		"patterns in order": {
			plan.Rule{Replacements: []*pattern.Replacement{replacing("a", "bb"), replacing("b", "c"), replacing("cc", "")}},
			texts("abx", "a", "x"), `"cx" "" "x"`,
		},
		"trim left":  {plan.Rule{TrimLeft: true}, texts("\u00a0\t a ", " \u3000", "\u200ba"), `"a " "" "\u200ba"`},
		"trim right": {plan.Rule{TrimRight: true}, texts(" a\u0085\r\n", "à", "a\x1f"), `" a" "à" "a\x1f"`},
		"lowercase":  {plan.Rule{Lowercase: true}, texts("ΟΔΟΣ ΣΑ", "Σ", "İ", "ẞß", "A\xFFB"), `"οδος σα" "σ" "i̇" "ßß" "a\xffb"`},
		"one lookup": {plan.Rule{ValueMap: map[string]string{"a": "bb", "bb": "a", "x": "", "": "y"}}, texts("a", "bb", "x", "", "z"), `"bb" "a" "" "y" "z"`},
		"pad text":   {pad, texts("-12", "+1", "é", "", "12345"), `"-012" "+001" "000é" "0000" "12345"`},
		"pad floats": {pad, []typed{double(1), double(-1.5)}, `"01.0" "-1.5"`},
		"parse":      {plan.Rule{Format: must(strptime.Compile("%d/%m/%Y")), CastTo: castTo("Date")}, texts("2/1/2024", "30/2/2024"), `2024-01-02 NULL`},
		"in order": {
			plan.Rule{
				Sentinels: sentinels(text("y")), Replacements: []*pattern.Replacement{replacing("^X", " ")}, TrimLeft: true, Lowercase: true,
				ValueMap: map[string]string{"y": "7"}, PadZeros: new(3), CastTo: castTo("Float64"),
			},
			texts("y", "XY", " y", "-.5"), `NULL 7.0 7.0 -0.5`,
		},
		"other types": {plan.Rule{TrimLeft: true, ValueMap: map[string]string{"1": "2"}, Format: must(strptime.Compile("%Y"))}, []typed{integer(1)}, `1`},
	}
}

func TestStages(t *testing.T) {
	for name, c := range stageCases() {
		r := newRig(t, c.rule, c.cells[0].typ, 1)
		got, err := r.apply(r.column(append(c.cells, typed{})...))
		if err != nil || strings.Join(got, " ") != c.want+" NULL" {
			t.Errorf("%s: got %s, %v; want %s NULL", name, got, err, c.want)
		}
		if counts := r.unparsed(); (name == "parse") != maps.Equal(counts, map[string]int64{"a": 1}) {
			t.Errorf("%s: the unparsed values are %v", name, counts)
		}
	}
}

func TestDictionariesAgreeWithPlainColumns(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	for name, c := range stageCases() {
		typ := &c.cells[0].typ
		if typ.Kind != value.Text {
			continue
		}
		plain, encoded := newRig(t, c.rule, *typ, 1), newRig(t, c.rule, *typ, 1)
		entries := append(c.cells, text("an entry that no row uses, and that will not cast"))
		for range 5 {
			random.Shuffle(len(c.cells), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
			dictionary := encoded.column(entries...)
			for range 3 {
				cells := make([]typed, 1+random.IntN(40))
				parts := stream.Parts{Rows: len(cells), Valid: encoded.pool.AllValid(len(cells)), Values: encoded.pool.Allocate(4 * len(cells)), Dictionary: dictionary}
				for row := range cells {
					entry := random.IntN(len(entries))
					if stream.As[int32](parts.Values)[row] = int32(entry); entry == len(c.cells) {
						parts.SetNull(row)
					} else {
						cells[row] = entries[entry]
					}
				}
				got, want := must(encoded.apply(encoded.pool.Column(typ, parts))), must(plain.apply(plain.column(cells...)))
				if !slices.Equal(got, want) || !maps.Equal(encoded.unparsed(), plain.unparsed()) {
					t.Errorf("%s: got %s and %v, want %s and %v", name, got, encoded.unparsed(), want, plain.unparsed())
				}
			}
			dictionary.Release()
		}
	}
}

func randomText(random *rand.Rand, letters string, most int) string {
	all, picked := []rune(letters), make([]rune, random.IntN(most))
	for i := range picked {
		picked[i] = all[random.IntN(len(all))]
	}
	return string(picked)
}

func TestLowercaseAgreesWithXText(t *testing.T) {
	random, lowercase := rand.New(rand.NewPCG(8, 2)), textKernel(&plan.Rule{Lowercase: true})
	for i := range 4000 {
		s := randomText(random, []string{"@AMZ[`az{ \x00\x7F", "AZaz09 .AZaz09 .ÉΣİ"}[i%2], 1<<(1+i%9))
		// x/text loses track of a word's end between calls, so it gets room for the whole result at once.
		want := make([]byte, 2*len(s))
		size, _, err := cases.Lower(language.Und).Transform(want, []byte(s), true)
		if got, _ := lowercase([]byte(s)); err != nil || string(got) != string(want[:size]) {
			t.Fatalf("%q becomes %q, want %q, %v", s, got, want[:size], err)
		}
	}
}

func TestShortFloatAgreesWithParseFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 3))
	for range 20000 {
		s := []byte(randomText(random, "00112345678999..-e", 19))
		s = append(s, "-9.x5555"...)[: len(s) : len(s)+random.IntN(9)] // What follows a cell must not matter.
		want, ok := value.ParseFloat(s, 64)
		if got, short := shortFloat(s); short && (!ok || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("%q reads as %v, want %v, %t", s, got, want, ok)
		}
	}
}

func TestFailedCastNamesTheEarliestRowAndLeavesTheChannelOpen(t *testing.T) {
	r := newRig(t, plan.Rule{CastTo: castTo("Int64")}, value.Type{Kind: value.Text}, 2)
	in, out := make(chan *stream.Batch, 1), make(chan *stream.Batch, 1)
	in <- &stream.Batch{Rows: 3, First: 100, Columns: []arrow.ArrayData{
		r.column(texts("1", "2", "x")...), r.column(typed{}, text("1.0"), text("y")),
	}}
	close(in)
	err := r.stages[0].Run(t.Context(), in, out, new(stream.Meter), 3)
	var failure *stream.DataIntegrityError
	if !errors.As(err, &failure) || !strings.HasPrefix(err.Error(), `source row 102: column "b" holds "1.0", which will not cast to Int64`) {
		t.Errorf("got %v", err)
	}
	select {
	case <-out:
		t.Error("the next stage would take the failure for the table's end")
	default:
	}
}

func TestResultAboveTheRowLimitIsRefused(t *testing.T) {
	r := newRig(t, plan.Rule{Replacements: []*pattern.Replacement{replacing("a", strings.Repeat("b", 4096))}}, value.Type{Kind: value.Text}, 1)
	if _, err := r.apply(r.column(text("a"), text(strings.Repeat("a", 1024)))); err == nil || !strings.Contains(err.Error(), "an eighth of the memory limit") {
		t.Errorf("got %v", err)
	}
}
