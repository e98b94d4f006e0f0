package csv

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func titleCases() map[string]readCase {
	const colours = "colours\nred\nteal\nred;blue\ngreen;blue\nblack;white\nash;grey\n"
	return map[string]readCase{
		"one column":        {data: colours, want: "error input: row 4 looks like a header, but what lies above it could be titles or a part of the table; set the option skip_rows to 3"},
		"settled as data":   {colours, options{SkipRows: new(0)}, `colours / "red" / "teal" / "red;blue" / "green;blue" / "black;white" / "ash;grey"`},
		"settled as titles": {colours, options{SkipRows: new(5)}, `black white / "ash" "grey" + separated by ';'`},
		"unnamed columns":   {data: "id,,\n1,,\n2,,\nx,y,z\n3,4,5\n", want: "error input: row 4 looks like a header"},
		"two tables":        {data: "id,name\n1,ann\n\nzone,a,b,c,d\nnorth,1,2,3,4\nsouth,1,2,3,4\n", want: "error input: row 4 looks like a header"},
		"two titles":        {data: "Sales\nMay 2025\n\nname,n\nash,1\n", want: `name n / "ash" 1 + 3 rows above the header skipped`},
	}
}

func TestTitlesAreNeverData(t *testing.T) { checkCases(t, titleCases()) }

func strayCases() map[string]readCase {
	const folded = "a quote opens in this row and closes on a later line, but each of these lines has all the fields"
	const tsv = "id\tt\ty\n1\t\"Open\t1990\n2\tQuiet\t1991\n3\t12\"\t1992\n"
	return map[string]readCase{
		"tabs":            {data: tsv, want: "error input:2: " + folded},
		"plain quotes":    {tsv, options{QuoteChar: new(""), Separator: "\t"}, `id t y / 1 "\"Open" 1990 / 2 "Quiet" 1991 / 3 "12\"" 1992`},
		"trusted quotes":  {tsv, options{QuoteChar: new(`"`), Separator: "\t"}, `id t y / 1 "Open\t1990\n2\tQuiet\t1991\n3\t12" 1992`},
		"only words":      {data: "a,b\r\nw,x\r\ny,\"\r\n\r\nz,\"\r\n", want: "error input:3: " + folded},
		"other column":    {data: "a,b,c\n1,x,\"y\n2,z\",w\n", want: "error input:2: " + folded},
		"in the header":   {data: "a,\"b,c\nx,y\",z\nu,v,w\n", want: "error input:1: " + folded},
		"long separator":  {"a::b\n1::\"x\n2::y\"\n", options{Separator: "::"}, "error input:2: " + folded},
		"an address":      {data: "id,at\n1,\"2 High St\nLeeds, UK\"\n", want: `id at / 1 "2 High St\nLeeds, UK"`},
		"a writer quotes": {data: "k,at\na,\"York, UK\"\nb,\"High St\nLeeds, UK\"\n", want: `k at / "a" "York, UK" / "b" "High St\nLeeds, UK"`},
	}
}

func TestStrayQuoteFoldsNoRows(t *testing.T) { checkCases(t, strayCases()) }

func TestEmptyRowsAreDataWithoutAKey(t *testing.T) {
	checkCasesKeeping(t, true, map[string]readCase{
		"between rows": {data: "a,b\n,\n1,2\n,\r\n\n,\n3,4\n,\n", want: "a b / NULL NULL / 1 2 / NULL NULL / NULL NULL / 3 4 + 2 rows with no value skipped" +
			" + ends in 1 row with no value, treated as a spreadsheet's padding and not compared"},
		"too few":   {data: "a,b,c\n,\n1,2,3\n", want: "a b c / 1 2 3 + 1 row with no value skipped"},
		"no header": {",\n1,2\n", options{HasHeader: new(false)}, "column_1 column_2 / NULL NULL / 1 2"},
		"spaced":    {data: "a, b\n, \n1, 2\n", want: "a b / NULL NULL / 1 2 + a space after each separator"},
		"counted":   {data: "a,b\n1,2\n,\n(2 rows)\n", want: "a b / 1 2 / NULL NULL + a row count skipped"},
	})
}

func clientCases() map[string]readCase {
	const (
		bars   = " + separated by '|'"
		both   = " + a dashed rule skipped + a row count skipped"
		padded = " + is padded to align its columns, so spaces at the ends of its values are lost"
		rows   = `id item / 1 "bolt" / 2 NULL`
	)
	return map[string]readCase{
		"psql -A":       {data: "id|item\n1|bolt\n2|\n(2 rows)\n", want: rows + bars + " + a row count skipped"},
		"psql":          {data: " id | item \n----+------\n  1 | bolt\n  2 | \n(2 rows)\n\n", want: rows + bars + both + padded},
		"psql, no rows": {data: " id | item \n----+------\n(0 rows)\n\n", want: "id item" + bars + both + padded},
		"psql, a quote": {data: " a  | b \n----+---\n \"x | 1\n(1 row)\n", want: `a b / "\"x" 1` + bars + both + padded},
		"one column":    {data: " id \n----\n  1\n   \n(2 rows)\n\n", want: "id / 1 / NULL" + both + padded},
		"sqlcmd -W":     {data: "id,item\r\n--,----\r\n1,bolt\r\n2,\r\n\r\n(2 rows affected)\r\n", want: rows + both + " + 1 row with no value skipped"},
		"with the time": {data: "id,item\n1,bolt\n2,\n(2 rows affected)\n\nCompletion time: 2025-03-01T10:00:00\n", want: rows + " + a row count skipped"},
		"SQL*Plus": {
			data: "\n   ID,ITEM\n-----,------\n    1,bolt\n\n   ID,ITEM\n-----,------\n    2,\n\n2 rows selected.\n\n",
			want: `ID ITEM / 1 "bolt" / 2 NULL + 1 row above the header skipped` + both + " + 2 rows with no value skipped" + padded,
		},
		"mysql": {
			data: "+----+------+\n| id | item |\n+----+------+\n|  1 | bolt |\n|  2 |      |\n+----+------+\n2 rows in set (0.00 sec)\n",
			want: rows + bars + " + 1 row above the header skipped" + both + padded,
		},
		"fixed widths":      {data: "id  item\n--- ------\n  1 bolt\n", want: "error input: has columns of fixed width"},
		"a lost row":        {data: "id,item\n1,bolt\n(2 rows)\n", want: "error input:3: this line counts 2 rows, but the table above it has 1"},
		"dashes as data":    {data: "a,b\n-,-\n1,2\n", want: `a b / "-" "-" / "1" "2"`},
		"a count as data":   {data: "note\nx\n(5 rows)\n", want: `note / "x" / "(5 rows)"`},
		"a count in a cell": {data: "a,b\n1,(1 row)\n", want: `a b / 1 "(1 row)"`},
		"skipped by option": {"id,item\n--,----\n1,bolt\n2,\n(2 rows)", options{SkipRowsAfterHeader: 1}, rows + " + a row count skipped"},
	}
}

func TestSQLClients(t *testing.T) { checkCases(t, clientCases()) }

func TestRowCountAtEveryOffsetOfARead(t *testing.T) {
	for pad := range 20 {
		data := "a,b\n1," + strings.Repeat("x", readSize-20+pad) + "\n2,y\n(2 rows)\n"
		if _, rows, err := readAll(t.Context(), tuned(t, 1, 2), data, options{}); err != nil || len(rows) != 2 {
			t.Errorf("%d bytes give %d rows, %v", len(data), len(rows), err)
		}
	}
}

func dialectCases() map[string]readCase {
	spark := options{Escape: `\`}
	mysql := options{Escape: `\`, QuoteChar: new(""), Separator: "\t", NullValues: []string{`\N`}}
	return map[string]readCase{
		"Spark":            {`a,"b\""` + "\n" + `"2\", \\",D:\x\` + "\n" + `"",\\y` + "\n", spark, `a b" / "2\", \\" "D:\\x\\" / "" "\\\\y"`},
		"Spark's \\N":      {"a,b\n\\N,\n", spark, `a b / "\\N" NULL`},
		"enclosed MySQL":   {"a,b\n\\N,\"\\\\N\"\n", options{Escape: `\`, NullValues: []string{`\N`}}, `a b / NULL "\\N"`},
		"MySQL":            {"a\tb\nx\\\ty\\\nz\\0\t\"\\\\\n\\N\t\\\\N\n\tx\r\n\\N\t\\N\n", mysql, `a b / "x\ty\nz\x00" "\"\\" / NULL "\\N" / "" "x\r" / NULL NULL`},
		"Postgres":         {"a\tb\r\nx\\ty\\n\tn\r\n", mysql, `a b / "x\ty\n" "n"`},
		"cut after \\":     {"a\tb\n1\tx\\", mysql, "error input: the csv data is cut short"},
		"escape is quote":  {"a\n\"x\"\"\"\n", options{Escape: `"`}, `a / "x\""`},
		"long separator":   {"a::b::c\r\nx:y::\"1::2\"::\r\n::::\n:::z::3\n", options{Separator: "::"}, `a b c / "x:y" "1::2" NULL / NULL ":z" 3 + 1 row with no value skipped`},
		"not ASCII":        {"a¦b\n§¦1\n", options{Separator: "¦"}, `a b / "§" 1`},
		"spaces":           {data: "a, b, c\n1, \"x, y\",\n2,  z, 3\n", want: `a b c / 1 "x, y" NULL / 2 " z" 3 + a space after each separator`},
		"quotes, no space": {data: "a, b\n1,\"x, y\"\n2, z\n", want: `a b / 1 "x, y" / 2 "z" + a space after each separator`},
		"space in a name":  {data: "a,\"b, c\"\n1,\"x\"\n", want: `a b, c / 1 "x"`},
		"some spaces":      {data: "a, b\n1, x\n2,y\n", want: `a  b / 1 " x" / 2 "y"`},
		"spaces in rows":   {data: "a,b\n1, x\n", want: `a b / 1 " x"`},
		"exact separator":  {"a, b\n1, x\n", options{Separator: ","}, `a  b / 1 " x"`},
	}
}

func TestDialects(t *testing.T) { checkCases(t, dialectCases()) }

// The files are as psql, Postgres's COPY and MySQL's INTO OUTFILE wrote them.
func TestFilesFromDatabases(t *testing.T) {
	const (
		printed = `[[1 "Zoë" 1.5] [2 NULL -20] [3 "say \"hi\", 東京" NULL]]`
		dumped  = `[[1 "a\tb\nc\r"] [2 "\\N"] [3 NULL] [4 ""] [5 "\"q\" \\"]]`
	)
	escaped := options{Escape: `\`, QuoteChar: new(""), HasHeader: new(false)}
	for name, c := range map[string]readCase{
		"psql.txt":           {want: printed},
		"psql-unaligned.txt": {want: printed},
		"psql-border.txt":    {want: printed},
		"postgres-copy.txt":  {options: escaped, want: dumped},
		"mysql-outfile.txt":  {options: escaped, want: dumped},
		"mysql-enclosed.txt": {options: options{Escape: `\`, HasHeader: new(false), NullValues: []string{`\N`}}, want: dumped},
	} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		if _, rows, err := readAll(t.Context(), tuned(t, 2, 2), string(data), c.options); err != nil || fmt.Sprint(rows) != c.want {
			t.Errorf("%s: got %v, %v, want %s", name, rows, err, c.want)
		}
	}
}

func TestRandomLayoutsReadAlikeInAnyBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	pieces := []string{"a", "id", "1", "1,5", ",", ",", ", ", "|", " | ", "::", "\n", "\n", "\r\n", `"`, `\`, `\N`, " ", "----", "+--+", "(1 row)\n", "#"}
	all := []options{
		{}, {}, {}, {HasHeader: new(false)}, {Escape: `\`}, {Escape: `\`, QuoteChar: new(""), CommentPrefix: "#"},
		{Separator: "::", Escape: `\`}, {Separator: ", ", TruncateRaggedLines: true}, {Thousands: ","},
	}
	headings := []string{"", "a,b\n", "a, b\n", " a | b \n---+---\n", "+--+\n| a | b |\n+--+\n", "a::b\n"}
	for range 1000 {
		data := headings[random.IntN(len(headings))]
		for range random.IntN(25) {
			data += pieces[random.IntN(len(pieces))]
		}
		checkTuningIsIdle(t, data, all[random.IntN(len(all))])
	}
}
