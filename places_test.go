package rowdiff

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDownloadsGiveTheResultOfTheFiles(t *testing.T) {
	config := must(Load("examples/orders/rowdiff.yaml"))
	want := mustRun(t, config, Options{})
	for _, ranges := range []bool{true, false} {
		files := http.FileServer(http.Dir("examples/orders"))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("ETag", `"1"`); !ranges {
				r.Header.Del("Range")
			}
			files.ServeHTTP(w, r)
		}))
		config.Source.Path, config.Target.Path = server.URL+"/legacy.csv?signature=hush", server.URL+"/warehouse.parquet?signature=hush"
		got, err := Run(t.Context(), config, Options{SpillDir: t.TempDir()})
		if server.Close(); err != nil {
			t.Fatal(err)
		}
		wantCounts(t, got, counts{want.TotalRowsSource, want.TotalRowsTarget, want.AddedCount, want.RemovedCount, want.ChangedCount})
		if strings.Contains(got.ReportSummary+got.SourceName+got.TargetName, "hush") {
			t.Errorf("the query is in the report:\n%s", got.ReportSummary)
		}
	}
}

func TestManyPartitionedFilesAreOneTable(t *testing.T) {
	const files = 1200
	folder, flat := filepath.Join(t.TempDir(), "year=2025"), "id,day,year\n"
	for id := range files {
		path := filepath.Join(folder, fmt.Sprintf("day=%d", id%30), fmt.Sprintf("part-%d.csv", id))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, fmt.Appendf(nil, "id\n%d\n", id), 0o600); err != nil {
			t.Fatal(err)
		}
		flat += fmt.Sprintf("%d,%d,2025\n", id, id%30)
	}
	config := csvFiles(t, "", flat, "id")
	config.Source.Path = folder
	for missing, option := range map[string]*bool{"year": nil, "": new(true), "day year": new(false)} {
		config.Source.Options.HivePartitioning = option
		got := mustRun(t, config, Options{})
		if wantCounts(t, got, counts{files, files, 0, 0, 0}); strings.Join(got.ColumnsOnlyInTarget, " ") != missing {
			t.Errorf("only the target has %q, want %q", got.ColumnsOnlyInTarget, missing)
		}
	}
}
