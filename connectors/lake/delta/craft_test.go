package delta

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/parquet-go/parquet-go"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// crafted is a table in a temporary folder, for what deltalake cannot write.
type crafted struct {
	tb   testing.TB
	root string
}

func craft(tb testing.TB) crafted { return crafted{tb, tb.TempDir()} }

func fixture(tb testing.TB, name string) crafted {
	c := craft(tb)
	check(tb, os.CopyFS(c.root, os.DirFS("testdata/"+name)))
	return c
}

func logName(version int, suffix string) string {
	return fmt.Sprintf("_delta_log/%020d.%s", version, suffix)
}

func (c crafted) put(name string, lines ...string) {
	path := filepath.Join(c.root, name)
	check(c.tb, os.MkdirAll(filepath.Dir(path), 0o700))
	check(c.tb, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
}

func (c crafted) get(name string) string {
	content, err := os.ReadFile(filepath.Join(c.root, name))
	check(c.tb, err)
	return string(content)
}

func (c crafted) remove(names ...string) {
	for _, name := range names {
		check(c.tb, os.RemoveAll(filepath.Join(c.root, name)))
	}
}

func (c crafted) commit(version int, actions ...string) { c.put(logName(version, "json"), actions...) }

// putRows writes a Parquet file and returns its size.
func putRows[T any](c crafted, name string, rows ...T) int {
	var content strings.Builder
	check(c.tb, parquet.Write(&content, rows))
	c.put(name, content.String())
	return content.Len()
}

// data writes a file with the column id, and returns its size.
func (c crafted) data(name string, ids ...int32) int {
	type row struct {
		ID int32 `parquet:"id"`
	}
	rows := make([]row, len(ids))
	for i, id := range ids {
		rows[i].ID = id
	}
	return putRows(c, name, rows...)
}

// read returns the rows at a version, or at the latest if that is negative, or else the error.
func (c crafted) read(version int64) string {
	spec := &lake.Spec{URI: c.root}
	if version >= 0 {
		spec.Version = &version
	}
	return readSpec(c.tb, spec)
}

func readSpec(tb testing.TB, spec *lake.Spec) string {
	table, err := Open(tb.Context(), spec, connectortest.Env(tb))
	if err != nil {
		return "error: " + err.Error()
	}
	defer table.Close()
	rows, err := connectortest.Rows(tb.Context(), table, connectortest.Request(table))
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(rows)
}

func (c crafted) want(version int64, rows string) {
	c.tb.Helper()
	if got := c.read(version); got != rows {
		c.tb.Errorf("version %d:\ngot  %s\nwant %s", version, got, rows)
	}
}

func (c crafted) refuses(version int64, words string) {
	c.tb.Helper()
	if got := c.read(version); !strings.HasPrefix(got, "error: "+c.root) || !strings.Contains(got, words) {
		c.tb.Errorf("version %d: got %s, want an error that names the table and has %q", version, got, words)
	}
}

const idColumn = `{"name":"id","type":"long"}`

func features(names ...string) string {
	list, _ := json.Marshal(names)
	return fmt.Sprintf(`{"protocol":{"minReaderVersion":3,"readerFeatures":%s}}`, list)
}

func structOf(fields string) string { return `{"type":"struct","fields":[` + fields + `]}` }

// columns returns a metaData action. more is further members of it, each after a comma.
func columns(fields, more string) string {
	return fmt.Sprintf(`{"metaData":{"format":{"provider":"parquet"},"schemaString":%q%s}}`, structOf(fields), more)
}

func add(path string, size int, more string) string {
	return fmt.Sprintf(`{"add":{"path":%q,"size":%d%s}}`, path, size, more)
}

func remove(path, more string) string { return fmt.Sprintf(`{"remove":{"path":%q%s}}`, path, more) }

func bitmap(positions ...uint64) []byte {
	data, _ := roaring64.BitmapOf(positions...).ToBytes()
	return append(binary.LittleEndian.AppendUint32(nil, 1681511377), data...)
}

func frame(data []byte) string {
	out := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
	return string(binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(data)))
}

func encodeZ85(data []byte) (text string) {
	for padded := append(data[:len(data):len(data)], 0, 0, 0); len(padded) >= 4; padded = padded[4:] {
		for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
			text += string(z85Digits[binary.BigEndian.Uint32(padded)/place%85])
		}
	}
	return text
}

func withVector(storage, text string, offset, size, cardinality int) string {
	return fmt.Sprintf(`,"deletionVector":{"storageType":%q,"pathOrInlineDv":%q,"offset":%d,"sizeInBytes":%d,"cardinality":%d}`,
		storage, text, offset, size, cardinality)
}

func inline(positions ...uint64) string {
	data := bitmap(positions...)
	return withVector("i", encodeZ85(data), 0, len(data), len(positions))
}

// checkpointRow is a row of a Parquet checkpoint.
type checkpointRow struct {
	Protocol *struct {
		Version int32 `parquet:"minReaderVersion" json:"minReaderVersion"`
	} `parquet:"protocol"`
	Metadata *struct {
		Schema string `parquet:"schemaString" json:"schemaString"`
	} `parquet:"metaData"`
	Add *struct {
		Path   string `parquet:"path"`
		Stats  string `parquet:"stats"`
		Size   int64  `parquet:"size"`
		Vector *struct {
			Storage     string `parquet:"storageType" json:"storageType"`
			Text        string `parquet:"pathOrInlineDv" json:"pathOrInlineDv"`
			Size        int32  `parquet:"sizeInBytes" json:"sizeInBytes"`
			Cardinality int64  `parquet:"cardinality"`
		} `parquet:"deletionVector" json:"deletionVector"`
	} `parquet:"add"`
	Sidecar *struct {
		Path string `parquet:"path"`
		Size int64  `parquet:"sizeInBytes" json:"sizeInBytes"`
	} `parquet:"sidecar"`
}

// checkpoint writes actions in the form that a name's suffix calls for, and returns the size.
func (c crafted) checkpoint(name string, actions ...string) int {
	if strings.HasSuffix(name, ".json") {
		c.put(name, actions...)
		return len(c.get(name))
	}
	rows := make([]checkpointRow, len(actions))
	for i, action := range actions {
		check(c.tb, json.Unmarshal([]byte(action), &rows[i]))
	}
	return putRows(c, name, rows...)
}
