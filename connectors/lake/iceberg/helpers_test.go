//go:build full

package iceberg

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	format "github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// read returns a line of columns and then the rows, sorted.
func read(t *testing.T, spec *lake.Spec, env *connectors.Env) ([]string, error) {
	t.Helper()
	table, err := Open(t.Context(), spec, env)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	var columns, lines []string
	for _, f := range table.Info().Fields {
		columns = append(columns, f.Name+" "+f.Type.String())
	}
	rows, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	slices.Sort(lines)
	return slices.Insert(lines, 0, strings.Join(columns, "|")), err
}

func wantTable(t *testing.T, spec *lake.Spec, want ...string) {
	t.Helper()
	got, err := read(t, spec, connectortest.Env(t))
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s: got\n%s\nwant\n%s", spec.URI, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantRows(t *testing.T, uri string, want ...string) {
	t.Helper()
	env := connectortest.Env(t)
	env.BatchRows = 2
	got, err := read(t, &lake.Spec{URI: uri}, env)
	check(t, err)
	if !slices.Equal(got[1:], want) {
		t.Errorf("%s: got\n%s\nwant\n%s", uri, strings.Join(got[1:], "\n"), strings.Join(want, "\n"))
	}
}

func wantError(t *testing.T, uri, want string) {
	t.Helper()
	_, err := read(t, &lake.Spec{URI: uri}, connectortest.Env(t))
	if !errors.As(err, new(*stream.ConnectorError)) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a ConnectorError with %q", err, want)
	}
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", name))))
	return folder
}

func glob(t *testing.T, folder, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, folder, err)
	}
	return paths
}

func load(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func save(t *testing.T, path string, content []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, content, 0o600))
}

func newestIn(t *testing.T, folder string) string {
	t.Helper()
	return slices.Max(glob(t, folder, "metadata/*.json"))
}

// edit replaces text in a table's newest metadata file.
func edit(t *testing.T, folder, old, replacement string) {
	t.Helper()
	path := newestIn(t, folder)
	text := string(load(t, path))
	if !strings.Contains(text, old) {
		t.Fatalf("no %s in %s", old, text)
	}
	save(t, path, []byte(strings.ReplaceAll(text, old, replacement)))
}

// built is a table whose manifests iceberg-go writes, each with one file.
type built struct {
	*testing.T
	folder    string
	version   int
	schemas   []*format.Schema
	specs     []format.PartitionSpec
	manifests []format.ManifestFile
	files     int
	// added lists files as new in their commit, and so with no sequence number of their own.
	added bool
}

const builtAt = "s3a://old/table/"

// build starts a table. Spec 0 has no fields, and spec 1 has the identity of the given columns.
func build(t *testing.T, version int, fields string, identity ...int) *built {
	b := &built{T: t, folder: t.TempDir(), version: version}
	b.evolve(fields)
	var by []format.PartitionField
	for i, id := range identity {
		by = append(by, format.PartitionField{SourceIDs: []int{id}, FieldID: 1000 + i, Name: fmt.Sprint("p", i), Transform: format.IdentityTransform{}})
	}
	b.specs = []format.PartitionSpec{format.NewPartitionSpecID(0), format.NewPartitionSpecID(1, by...)}
	return b
}

// columns writes fields given as id, name and type with spaces between.
func columns(fields ...string) string {
	for i, f := range fields {
		part := strings.SplitN(f, " ", 3)
		if part[2][0] != '{' && part[2][0] != '"' {
			part[2] = `"` + part[2] + `"`
		}
		fields[i] = fmt.Sprintf(`{"id":%s,"name":%q,"required":false,"type":%s}`, part[0], part[1], part[2])
	}
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + "]}"
}

func (b *built) evolve(fields string) {
	s := new(format.Schema)
	check(b, s.UnmarshalJSON([]byte(fields)))
	s.ID = len(b.schemas)
	b.schemas = append(b.schemas, s)
}

func parquetOf[Row any](t *testing.T, rows ...Row) []byte {
	var file bytes.Buffer
	check(t, parquet.Write(&file, rows))
	return file.Bytes()
}

// listing is how a manifest lists a file. One with a partition is of spec 1.
type listing struct {
	sequence, rows int64
	partition      []any
	content        format.ManifestEntryContent
	format         format.FileFormat
	finish         func(*format.DataFileBuilder)
}

func (b *built) add(l listing, content []byte) (address string) {
	b.files++
	name, list := fmt.Sprint("data/", b.files), fmt.Sprintf("metadata/%d.avro", b.files)
	save(b.T, filepath.Join(b.folder, name), content)
	spec, partition := b.specs[min(1, len(l.partition))], make(map[int]any)
	for i, v := range l.partition {
		partition[1000+i] = v
	}
	if l.format == "" {
		l.format = format.ParquetFile
	}
	file, err := format.NewDataFileBuilder(spec, l.content, builtAt+name, l.format, partition, nil, nil, l.rows, int64(len(content)))
	check(b, err)
	if l.finish != nil {
		l.finish(file)
	}
	var out bytes.Buffer
	kind := format.ManifestContent(min(1, l.content))
	w, err := format.NewManifestWriter(b.version, &out, spec, b.schemas[0], 1, format.WithManifestWriterContent(kind))
	check(b, err)
	if b.added {
		check(b, w.Add(format.NewManifestEntry(format.EntryStatusADDED, new(int64(1)), nil, nil, file.Build())))
	} else {
		check(b, w.Existing(format.NewManifestEntry(format.EntryStatusEXISTING, new(int64(1)), &l.sequence, &l.sequence, file.Build())))
	}
	check(b, w.Close())
	m, err := w.ToManifestFile(builtAt+list, int64(out.Len()), format.WithManifestFileContent(kind))
	check(b, err)
	save(b.T, filepath.Join(b.folder, list), out.Bytes())
	b.manifests = append(b.manifests, m)
	return builtAt + name
}

func addData[Row any](b *built, sequence int64, partition []any, rows ...Row) string {
	return b.add(listing{sequence: sequence, rows: int64(len(rows)), partition: partition}, parquetOf(b.T, rows...))
}

func addEqual[Row any](b *built, sequence int64, partition []any, ids []int, rows ...Row) {
	b.add(listing{
		sequence: sequence, rows: int64(len(rows)), partition: partition, content: format.EntryContentEqDeletes,
		finish: func(f *format.DataFileBuilder) { f.EqualityFieldIDs(ids) },
	}, parquetOf(b.T, rows...))
}

type position struct {
	Path string `parquet:"file_path,id(2147483546)"`
	Row  int64  `parquet:"pos,id(2147483545)"`
}

func (b *built) addPositions(sequence int64, rows ...position) {
	b.add(listing{sequence: sequence, rows: int64(len(rows)), content: format.EntryContentPosDeletes}, parquetOf(b.T, rows...))
}

func (b *built) addVector(sequence int64, address string, rows ...uint64) {
	bitmap, err := roaring64.BitmapOf(rows...).ToBytes()
	check(b, err)
	body := append([]byte{0xD1, 0xD3, 0x39, 0x64}, bitmap...)
	file := append(binary.BigEndian.AppendUint32([]byte("PFA1"), uint32(len(body))), body...)
	file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
	b.add(listing{
		sequence: sequence, rows: int64(len(rows)), content: format.EntryContentPosDeletes, format: format.PuffinFile,
		finish: func(f *format.DataFileBuilder) {
			f.ReferencedDataFile(address).ContentOffset(4).ContentSizeInBytes(int64(len(file) - 4))
		},
	}, file)
}

// commit writes the one snapshot, and returns the table's folder.
func (b *built) commit() string {
	var list bytes.Buffer
	check(b, format.WriteManifestList(b.version, &list, 1, nil, new(int64(99)), 0, b.manifests))
	save(b.T, filepath.Join(b.folder, "metadata/list.avro"), list.Bytes())
	save(b.T, filepath.Join(b.folder, "metadata/v1.metadata.json"), fmt.Appendf(nil,
		`{"format-version":%d,"location":"s3://old/table","schemas":%s,"current-schema-id":%d,"partition-specs":%s,`+
			`"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"manifest-list":"%smetadata/list.avro"}]}`,
		b.version, marshal(b, b.schemas), len(b.schemas)-1, marshal(b, b.specs), builtAt))
	return b.folder
}

func marshal[T any](tb testing.TB, v T) []byte {
	text, err := json.Marshal(v)
	check(tb, err)
	return text
}
