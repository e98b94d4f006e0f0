// Package layout holds the project's folders to the layout in docs/architecture.md.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/rowdiff/rowdiff"

// layers lists the folders from the top down. A package may import its own layer and those below it.
var layers = []string{
	"cmd", "bench", ".",
	"connectors/source", "connectors/pushdown", "connectors/lake", "connectors/warehouse", "connectors/database",
	"connectors/storage", "connectors/format", "connectors",
	"dialect", "join", "stages", "spill", "stream",
}

// layerOf returns the nearest layer that a folder is in, or -1.
func layerOf(folder string) int {
	for {
		if at := slices.Index(layers, folder); at >= 0 {
			return at
		}
		if folder = path.Dir(folder); folder == "." {
			return -1
		}
	}
}

// It reads the files of every build, and leaves out the tests, which may use what is above them.
func TestImportsPointDown(t *testing.T) {
	project, checked := os.DirFS("../../.."), 0
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(project, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own := layerOf(path.Dir(name))
		if own < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module); ours {
				if checked++; layerOf(path.Join(".", folder)) < own {
					t.Errorf("%s imports %s, which is above it", name, imported)
				}
			}
			if strings.Contains(imported, "cockroachdb/pebble") && path.Dir(name) != "spill" {
				t.Errorf("%s imports Pebble, which is for spill alone", name)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
