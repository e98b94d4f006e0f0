//go:build full

package iceberg

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/connectors/storage/cloud"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
)

func partedRows() []string {
	return []string{`1|"n"|2024-01-01 00:00:00.000000`, `2|"a b/c"|2024-01-02 00:00:00.000000`, `3|NULL|NULL`}
}

func TestSnapshotsOfAnEvolvedTable(t *testing.T) {
	meta, err := parseMetadata(load(t, newestIn(t, "testdata/evolved")))
	check(t, err)
	const uri = "testdata/evolved"
	// pyiceberg stores a NULL list of structs, or a NULL map of them, as an empty one.
	wantTable(t, &lake.Spec{URI: uri, Version: &meta.Snapshots[0].ID},
		"id Int32|name String|note String|ratio Float32|price Decimal(5, 2)|"+
			"home Struct(city: String, zip: Int32, floor: Int32)|items List(Struct(sku: String, n: Int32))",
		`1|"ann"|"old"|0.5|1.50|{"city": "Oslo", "zip": 150, "floor": 3}|[{"sku": "a", "n": 1}]`,
		`2|"bob"|"old"|NULL|NULL|NULL|[]`)
	const (
		header = "customer String|id Int64|ratio Float64|price Decimal(20, 2)|" +
			"home Struct(zip: Int64, town: String, floor: Int32)|items List(Struct(code: String, n: Int32))|note String"
		ann = `"ann"|1|0.5|1.50|{"zip": 150, "town": "Oslo", "floor": NULL}|[{"code": "a", "n": 1}]|NULL`
		bob = `"bob"|2|NULL|NULL|NULL|[]|NULL`
		cy  = `"cy"|1099511627776|0.1|123456789012345678.90|{"zip": 8589934592, "town": "Rome", "floor": 1}|[{"code": "b", "n": 2}]|"new"`
	)
	wantTable(t, &lake.Spec{URI: uri, Version: &meta.Snapshots[1].ID}, header, ann, bob, cy)
	wantTable(t, &lake.Spec{URI: uri}, header, ann, cy)
	_, err = read(t, &lake.Spec{URI: uri, Version: new(int64(7))}, connectortest.Env(t))
	if err == nil || !strings.Contains(err.Error(), uri+": has no snapshot 7") {
		t.Errorf("got %v", err)
	}
}

func TestTablesFromPyiceberg(t *testing.T) {
	wantTable(t, &lake.Spec{URI: "testdata/types"},
		"b Boolean|i Int32|l Int64|d Decimal(38, 4)|day Date|t Time|ts Datetime(us)|tz Datetime(us, UTC)|s String|bin Binary|fix Binary|"+
			"f Float32|g Float64|u String|list List(Int32)|map Map(String, Struct(x: Int64))",
		strings.Repeat("NULL|", 15)+"{}",
		`true|-1|9007199254740993|-1234567890123456789012345678901234.5678|1969-12-31|01:02:03.000004|0001-01-01 00:00:00.000001|`+
			`2024-01-02 03:04:05.000006+00:00|"é"|0x00ff|0x6162|1.5|NaN|"f79c3e09-677c-4bbd-a479-3f349cb785e7"|[1, NULL]|{"k": {"x": 7}}`)
	wantTable(t, &lake.Spec{URI: "testdata/empty"}, "id Int64|name String")
	wantTable(t, &lake.Spec{URI: "testdata/imported"}, "id Int64|customer String|home Struct(town: String)", `1|"ann"|{"town": "Oslo"}`)
	wantRows(t, "testdata/parted", partedRows()...)
}

func TestWaysToNameATable(t *testing.T) {
	folder := fixture(t, "parted")
	newest := newestIn(t, folder)
	for _, uri := range []string{folder + "/", folder + "/metadata", newest, "file://" + folder, "file:" + folder} {
		wantRows(t, uri, partedRows()...)
	}
	wantRows(t, glob(t, folder, "metadata/00001-*")[0], partedRows()[0])
	wantError(t, folder+"/none", folder+"/none: is not an Iceberg table")
	wantError(t, folder+"/metadata/v9.metadata.json", "v9.metadata.json: there is no such file")
	t.Chdir(folder + "/metadata")
	wantRows(t, filepath.Base(newest), partedRows()...)
	wantRows(t, "..", partedRows()...)
}

func TestNewestMetadata(t *testing.T) {
	var zipped bytes.Buffer
	newest := load(t, newestIn(t, "testdata/parted"))
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(newest)
	check(t, err)
	check(t, w.Close())
	contents := map[string][]byte{
		"new": newest, "zipped": zipped.Bytes(), "old": load(t, glob(t, "testdata/parted", "metadata/00001-*")[0]),
		"other": load(t, newestIn(t, "testdata/empty")), "cut": newest[:len(newest)/2], "9": []byte("9\n"), "11": []byte("11"),
	}
	for files, want := range map[string]string{
		"v9.*=old v10.*=new version-hint.text=9":                                                     "",
		"v1700000000000000001.*=old v1700000000000000002.*=new":                                      "",
		"00000000000000000009-a.*=old 00000000000000000010-b.*=new":                                  "",
		"v9.*=old v10.gz.*=zipped":                                                                   "",
		"99999-a.*=old 100000-b.*.gz=zipped":                                                         "",
		"00001-a.*=old 00001-b.*=old 00002-c.*=new":                                                  "",
		"v1.*=new 12345678-1234-1234-1234-123456789abc.*=old":                                        "",
		"00000-z.*=new " + filepath.Base(glob(t, "testdata/parted", "metadata/00001-*")[0]) + "=old": "does not number its metadata in order",
		"only.*=new":                     "",
		"a.*=new b.*=old":                nameTheFile,
		"00002-a.*=old 00002-b.*=new":    nameTheFile,
		"v9.*=old 00001-a.*=new":         nameTheFile,
		"v10.*=new version-hint.text=11": "names version 11",
		"00000-a.*=other 00005-b.*=new":  "two tables",
		"00000-a.*=old 00001-a.*=old 00001-b.*=other 00002-a.*=old 00003-a.*=new": "two tables",
		"v1.*=old v2.*=cut": "v2.metadata.json: cannot be read as Iceberg",
	} {
		t.Run(files, func(t *testing.T) {
			folder := fixture(t, "parted")
			for _, path := range glob(t, folder, "metadata/*.json") {
				check(t, os.Remove(path))
			}
			for file := range strings.FieldsSeq(strings.ReplaceAll(files, "*", "metadata.json")) {
				name, content, _ := strings.Cut(file, "=")
				save(t, filepath.Join(folder, "metadata", name), contents[content])
			}
			if want != "" {
				wantError(t, folder, want)
			} else {
				wantRows(t, folder, partedRows()...)
			}
		})
	}
}

func TestACopyIsNotReadFromTheOriginal(t *testing.T) {
	original, copied := fixture(t, "parted"), fixture(t, "parted")
	edit(t, copied, "file:///tmp/warehouse/parted", "file:"+original)
	for _, list := range glob(t, copied, "metadata/snap-*") {
		check(t, os.Remove(list))
	}
	wantError(t, copied, copied+"/metadata/snap-")
}

func TestFilesOutsideACopyEarnAWarning(t *testing.T) {
	original, copied := fixture(t, "parted"), fixture(t, "parted")
	edit(t, copied, "file:///tmp/warehouse/parted/metadata/snap", original+"/metadata/snap")
	for uri, want := range map[string]int{original: 0, copied: 1} {
		table, err := Open(t.Context(), &lake.Spec{URI: uri}, connectortest.Env(t))
		check(t, err)
		if got := table.Info().Warnings; len(got) != want {
			t.Errorf("got %q, want %d", got, want)
		}
		check(t, table.Close())
	}
	edit(t, copied, original, "s3://elsewhere")
	wantError(t, copied, "not on the disk or in the bucket")
}

func TestSnapshotWithoutManifestList(t *testing.T) {
	b := build(t, 1, columns("1 id long"))
	addData(b, 0, nil, row{ID: 1}, row{ID: 2})
	save(t, b.folder+"/metadata/v1.metadata.json", fmt.Appendf(nil, `{"format-version":1,"location":%q,"schema":%s,"partition-spec":[],
		"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"manifests":["%smetadata/1.avro"]}]}`, builtAt, columns("1 id long"), builtAt))
	wantRows(t, b.folder, "1", "2")
}

func TestMissingAndCutFiles(t *testing.T) {
	folder := fixture(t, "parted")
	meta, err := parseMetadata(load(t, newestIn(t, folder)))
	check(t, err)
	list := filepath.Join(folder, "metadata", baseName(meta.snapshot(*meta.CurrentSnapshot).ManifestList))
	env := connectortest.Env(t)
	for _, path := range append(glob(t, folder, "metadata/*-m0.avro"), list, glob(t, folder, "data/*.parquet")[0]) {
		whole := load(t, path)
		check(t, os.Remove(path))
		wantError(t, folder, filepath.Base(path)+": is part of the table, but there is no such file")
		for size := range whole {
			if size < len(whole)-40 && size%53 != 0 {
				continue
			}
			save(t, path, whole[:size])
			if rows, err := read(t, &lake.Spec{URI: folder}, env); err == nil {
				t.Fatalf("%s cut from %d to %d bytes gave %q", path, len(whole), size, rows)
			}
		}
		save(t, path, whole)
	}
	// Without the totals, only a cut at the end of a block can pass for the end.
	path := newestIn(t, folder)
	save(t, path, regexp.MustCompile(`"total-`).ReplaceAll(load(t, path), []byte(`"x-`)))
	whole := load(t, list)
	for size := len(whole) - 300; size < len(whole); size++ {
		save(t, list, whole[:size])
		if rows, err := read(t, &lake.Spec{URI: folder}, env); err == nil && !bytes.HasSuffix(whole[:size], whole[len(whole)-16:]) {
			t.Fatalf("the list cut from %d to %d bytes gave %q", len(whole), size, rows)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{`"format-version":1`, `"format-version":4`, "format version 4"},
		{`"type":"timestamp"`, `"type":"variant"`, `"at" of type "variant"`},
		{`"type":"timestamp"`, `"type":"geometry(srid:4326)"`, `"geometry(srid:4326)"`},
		{`"type":"timestamp"`, `"type":"long"`, `column "at" is`},
		{`"properties":{`, `"properties":{"encryption.key-id":"k"`, "is encrypted"},
		{`"current-schema-id":0`, `"current-schema-id":5`, "lacks its current schema"},
		{`"snapshots":`, `"lost":`, "lacks its current snapshot"},
		{`"total-data-files":"3"`, `"total-data-files":"4"`, "has 4 data files, but its manifests list 3"},
	} {
		folder := fixture(t, "parted")
		edit(t, folder, c[0], c[1])
		wantError(t, folder, c[2])
	}
	folder := fixture(t, "imported")
	edit(t, folder, "schema.name-mapping.default", "other")
	wantError(t, folder, "has no field ids")
}

func TestS3(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	backend, files := s3mem.New(), os.DirFS("testdata")
	check(t, backend.CreateBucket("lake"))
	check(t, fs.WalkDir(files, "parted", func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			content := load(t, "testdata/"+path)
			_, err = backend.PutObject("lake", "db/"+path, map[string]string{}, bytes.NewReader(content), int64(len(content)), nil)
		}
		return err
	}))
	server := httptest.NewServer(gofakes3.New(backend).Server())
	defer server.Close()
	spec := &lake.Spec{Stores: []remote.Store{{Schemes: []string{"s3", "s3a"}, Open: cloud.OpenS3}}}
	for uri, options := range map[string]map[string]string{
		"s3://lake/db/parted": {"s3.access-key-id": "test", "s3.secret-access-key": "testtest", "s3.endpoint": server.URL, "s3.region": "us-east-1"},
		"s3a://lake/db/parted/metadata/" + filepath.Base(newestIn(t, "testdata/parted")): {
			"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "testtest", "AWS_ENDPOINT_URL": server.URL,
		},
	} {
		spec.URI, spec.StorageOptions = uri, options
		wantTable(t, spec, append([]string{"id Int64|zone String|at Datetime(us)"}, partedRows()...)...)
	}
	spec.URI = "s3://lake/db/none"
	if _, err := read(t, spec, connectortest.Env(t)); err == nil || !strings.Contains(err.Error(), spec.URI+": is not an Iceberg table") {
		t.Errorf("got %v", err)
	}
}

func TestStoreOptions(t *testing.T) {
	got, err := storeOptions(map[string]string{
		"client.region": "a", "s3.region": "b", "client.session-token": "c", "s3.request-timeout": "60.0", "py-io-impl": "x", "AWS_PROFILE": "d",
	})
	check(t, err)
	if want := (map[string]string{"region": "b", "session_token": "c", "timeout": "60.0s", "AWS_PROFILE": "d"}); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if _, err := storeOptions(map[string]string{"s3.region": "a", "region": "b"}); err == nil {
		t.Error("two regions were accepted")
	}
}

func FuzzMetadata(f *testing.F) {
	paths, err := filepath.Glob("testdata/*/metadata/*.json")
	check(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(f, err)
		f.Add(text)
	}
	for _, c := range defaults() {
		f.Add(fmt.Appendf(nil, `{"format-version":3,"location":"/","schema":%s}`, columns(`2 x `+c[0]+`,"initial-default":`+c[1])))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		meta, err := parseMetadata(text)
		if err != nil {
			return
		}
		names, _ := parseMapping(meta.Properties.NameMapping)
		declared := meta.schema(*meta.CurrentSchema).Fields
		if fields, err := names.fields(declared, 0); err == nil && len(fields) != len(declared) {
			t.Errorf("%d fields became %d", len(declared), len(fields))
		}
	})
}
