//go:build full

package delta

import (
	"io/fs"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/connectors/storage/cloud"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
)

func TestS3(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	backend := s3mem.New()
	check(t, backend.CreateBucket("lake"))
	server := httptest.NewServer(gofakes3.New(backend).Server())
	defer server.Close()

	c, deleted := fixture(t, "history"), bitmap(0)
	c.put("vectors.bin", "\x01"+frame(deleted))
	c.commit(5, add("s3a://lake/t/a", c.data("a", 6, 7), withVector("p", "s3://lake/t/vectors.bin", 1, len(deleted), 1)))
	c.commit(6, add("s3://other/t/a", 1, ""))
	c.commit(7, remove("s3://other/t/a", ""), add("none", 1, ""))
	check(t, fs.WalkDir(os.DirFS(c.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content := c.get(path)
			_, err = backend.PutObject("lake", "t/"+path, map[string]string{}, strings.NewReader(content), int64(len(content)), nil)
		}
		return err
	}))
	spec := &lake.Spec{
		URI: "s3://lake/t", Stores: []remote.Store{{Schemes: []string{"s3", "s3a"}, Open: cloud.OpenS3}},
		StorageOptions: map[string]string{"access_key_id": "test", "secret_access_key": "testtest", "endpoint_url": server.URL, "region": "us-east-1"},
	}
	for version, want := range map[int64]string{
		5: latestHistory + "; 7 NULL NULL", 6: `s3://lake/t: names the file "s3://other/t/a"`,
		7: "s3://lake/t/none: is part of the table", 8: "s3://lake/t: has no version 8",
	} {
		spec.Version = &version
		if got := sorted(readSpec(t, spec)); got != want && !strings.HasPrefix(got, "error: "+want) {
			t.Errorf("version %d: got %s, want %s", version, got, want)
		}
	}
	spec.Version = nil
	table, err := Open(t.Context(), spec, connectortest.Env(t))
	check(t, err)
	defer table.Close()
	if !table.Info().Remote {
		t.Error("the table is not marked as remote")
	}
}
