package command

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"
)

// misfit checks a document against a schema as the command prints it.
func misfit(t *testing.T, name, text string, unmarshal func([]byte, any) error) error {
	t.Helper()
	printed, _ := call(t, "schema "+name, exitMatch)
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(printed), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var instance any
	if err := unmarshal([]byte(text), &instance); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return resolved.Validate(instance)
}

func TestOutputsFitTheirSchemas(t *testing.T) {
	source, target := "id,state,name,total,day,note\n", "id,state,name,total,day,note\n"
	for _, id := range strings.Fields("1 2 3 4 5 6 7 8") {
		source += id + ",N,Ann,100.001,31/01/2024,N/A\n"
		target += id + ",new,ann,100,2024-01-31,\n"
	}
	inFolder(t, map[string]string{
		"a.csv": source + "9,N,a,1,,\n", "b.csv": target + "10,N,a,1,,\n",
		"rowdiff.yaml": "source: {path: a.csv}\ntarget: {path: b.csv}\nprimary_keys: [id]\nrules: [{column_names: [name, gone], regex_replace: {x: y}, null_values: [x, 1]}]",
	})
	for _, c := range []struct {
		schema, line string
		status       int
		member       string
	}{
		{"run", "run --json --save-baseline saved.json", exitDrift, "is_match"},
		{"validate", "validate --json --schemas", exitMatch, "valid"},
		{"validate", "validate --json -c absent.yaml", exitDrift, "errors"},
		{"crosswalk", "crosswalk --json", exitMatch, "agreeing_rows"},
		{"suggest", "suggest --json", exitMatch, "explained"},
		{"error", "old.csv twice.csv -k id --json", exitFailed, "message"},
		{"baseline", "", 0, "columns"},
	} {
		saved, _ := os.ReadFile("saved.json")
		text := string(saved)
		if c.line != "" {
			text, _ = call(t, c.line, c.status)
		}
		if err := misfit(t, c.schema, text, json.Unmarshal); err != nil {
			t.Errorf("%s: %v\n%s", c.schema, err, text)
		}
		if misfit(t, c.schema, strings.Replace(text, `"`+c.member+`"`, `"other"`, 1), json.Unmarshal) == nil {
			t.Errorf("%s: a document without %s fits", c.schema, c.member)
		}
	}
	call(t, "schema nothing", exitUsage)
}

func TestExamplesFitTheSchema(t *testing.T) {
	examples, found := os.DirFS(filepath.Join("..", "..", "..", "examples")), 0
	err := fs.WalkDir(examples, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		text, err := fs.ReadFile(examples, path)
		if err := misfit(t, "", string(text), yaml.Unmarshal); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		found++
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d examples: %v", found, err)
	}
}
