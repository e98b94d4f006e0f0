package file

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"
	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/format/excel"
	"github.com/rowdiff/rowdiff/connectors/format/json"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/connectors/storage/web"
	"github.com/rowdiff/rowdiff/stream"
)

// packedFixtures returns the files that testdata/generate.sh wrote, and the rows in each.
func packedFixtures(t *testing.T) (files map[string][]byte, rows [][]string) {
	t.Helper()
	files = map[string][]byte{}
	for _, name := range []string{"two-streams.csv.bz2", "blocks.csv.xz", "table.csv.zip", "streamed.zip"} {
		data, err := os.ReadFile("testdata/" + name)
		check(t, err)
		files[name] = data
	}
	for i := 1; i <= 40; i++ {
		rows = append(rows, []string{fmt.Sprint(i), fmt.Sprintf(`"x%d"`, i)})
	}
	return files, rows
}

func TestPackedFilesAreReadFromEveryPlace(t *testing.T) {
	files, want := packedFixtures(t)
	for name, data := range files {
		plant(t, tree{"d/" + name: string(data)})
		ranged := httptest.NewServer(http.FileServer(http.Dir("d")))
		plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }))
		for _, path := range []string{"d/" + name, "d", "-", ranged.URL + "/" + name, plain.URL} {
			spec := specFor(path, bytes.NewReader(data))
			spec.Stores = []remote.Store{web.Store(nil)}
			if rows, err := readTable(t.Context(), spec, connectortest.Env(t)); err != nil || !slices.EqualFunc(rows, want, slices.Equal) {
				t.Errorf("%s at %s: got %v, %v", name, path, rows, err)
			}
		}
		ranged.Close()
		plain.Close()
	}
}

func TestCutOrDamagedArchiveIsNoShorterTable(t *testing.T) {
	files, want := packedFixtures(t)
	env := connectortest.Env(t)
	env.Budget.Limit = 64 * stream.MiB // for a small xz dictionary
	for name, whole := range files {
		const magic = 10
		step := 1
		if isZip(whole) { // Each try takes a spool file.
			step = 5
		}
		for at := magic; at < len(whole); at += step {
			rows, err := readTable(t.Context(), specFor("-", bytes.NewReader(whole[:at])), env)
			if betweenStreams := bytes.HasPrefix(whole[at:], []byte("BZh9")); !betweenStreams && !errors.As(err, new(*stream.ConnectorError)) {
				t.Errorf("%s cut at %d of %d gives %d rows, %v", name, at, len(whole), len(rows), err)
			}
			flipped := slices.Clone(whole)
			flipped[at] ^= 0x11
			rows, err = readTable(t.Context(), specFor("-", bytes.NewReader(flipped)), env)
			if !errors.As(err, new(*stream.ConnectorError)) && !slices.EqualFunc(rows, want, slices.Equal) {
				t.Errorf("%s flipped at %d gives %v, %v", name, at, rows, err)
			}
		}
	}
}

// zipOf takes names and contents in turn.
func zipOf(t *testing.T, entries ...string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for entry := range slices.Chunk(entries, 2) {
		w, err := archive.Create(entry[0])
		check(t, err)
		_, err = io.WriteString(w, entry[1])
		check(t, err)
	}
	check(t, archive.Close())
	return out.String()
}

func TestWhatAZipMayHold(t *testing.T) {
	const table = "a\n1\n"
	book := excelize.NewFile()
	check(t, book.SetSheetCol("Sheet1", "A1", &[]any{"a", 1}))
	workbook, err := book.WriteToBuffer()
	check(t, errors.Join(err, book.Close()))
	for _, c := range []struct{ archive, want string }{
		{zipOf(t, "d/", "", "d/t.csv", table, "d/.DS_Store", "x", "__MACOSX/d/._t.csv", "x"), "[[1]] <nil>"},
		{zipOf(t, "t.ndjson", `{"a":1}`), "[[1]] <nil>"},
		{zipOf(t, "t.csv.gz", string(gzipped(t, table))), "[[1]] <nil>"},
		{workbook.String(), "[[1]] <nil>"},
		{zipOf(t, "book", workbook.String()), "[[1]] <nil>"},
		{zipOf(t, "a.csv", table, "_b.csv", table), `is a zip archive of 2 files, not of one table: "a.csv", "_b.csv"; unpack it`},
		{zipOf(t, "d/", ""), "with no file in it"},
		{zipOf(t), "with no file in it"},
		{zipOf(t, "t.csv", ""), "is empty"},
		{zipOf(t, "t.csv", table) + zipOf(t, "t.csv", table), "two archives are joined"},
		{zipOf(t, "t.csv", table) + zipOf(t, "other.csv", table), "two archives are joined"},
		{zipOf(t, slices.Repeat([]string{strings.Repeat("n", 60_000), ""}, 150)...), "very many files"},
	} {
		for _, path := range []string{"-", writeFile(t, []byte(c.archive))} {
			spec := specFor(path, strings.NewReader(c.archive))
			spec.Formats = append(spec.Formats,
				connectors.Format{Name: "ndjson", Suffixes: []string{".ndjson"}, Open: json.OpenLines},
				connectors.Format{Name: "excel", Magic: []string{excel.ZipMagic}, Open: excel.Open})
			if got := fmt.Sprintln(readTable(t.Context(), spec, connectortest.Env(t))); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		}
	}
}

func TestXZDictionaryAboveTheBudget(t *testing.T) {
	const mark = "a phrase that comes again only at the end\n"
	var packed bytes.Buffer
	w, err := xz.WriterConfig{DictCap: 8 * stream.MiB}.NewWriter(&packed)
	check(t, err)
	_, err = io.WriteString(w, "a\n"+mark+strings.Repeat(strings.Repeat("x", 999)+"\n", 4000)+mark)
	check(t, errors.Join(err, w.Close()))
	spec, env := specFor(writeFile(t, packed.Bytes()), nil), connectortest.Env(t)
	if rows, err := readTable(t.Context(), spec, env); err != nil || len(rows) != 4002 {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
	for env.Budget.Reader() > 6*stream.MiB {
		env.Budget.Limit -= stream.MiB
	}
	_, err = readTable(t.Context(), spec, env)
	checkFailure(t, err, "its xz dictionary takes 16")
}

func FuzzPacked(f *testing.F) {
	for _, name := range []string{"blocks.csv.xz", "streamed.zip"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := readTable(t.Context(), specFor("-", bytes.NewReader(data)), connectortest.Env(t))
		if err != nil && !errors.As(err, new(*stream.ConnectorError)) && !errors.As(err, new(*stream.ConfigError)) {
			t.Errorf("got %#v", err)
		}
	})
}
