package command

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Every value of a masked column has "hush" or 7777 in it, and so must no output.
func TestAMaskedColumnShowsNowhere(t *testing.T) {
	source, target := "id,ssn,code,pay,open\n", "id,ssn,kode,pay,open\n"
	for i := range 12 {
		source += fmt.Sprintf("%d,hush%[1]d,hushA,7777%[1]d,Ann\n", i)
		target += fmt.Sprintf("%d,HUSH%[1]d,hushB,7777%[1]d.01,ann\n", i+1)
	}
	// The mask is in a rule that governs none of the three, and knows one by its old name only.
	const rules = "rules:\n- {column_names: [code], rename_to: kode}\n- {column_names: [ssn], %s}\n- {pattern: pay}\n- {pattern: 'ssn|code|pay', mask: true}\n"
	config := func(rule, more string) string { return fmt.Sprintf(rules, rule) + more }
	files := map[string]string{
		"a.csv": source, "b.csv": target, "twice.csv": source + "99,hush1,hushA,77770,x\n", "bad.ndjson": `{"id": 1, "ssn": {"hush": 1, "hush": 2}}`,
		"plain.yaml": config("", ""), "key.yaml": config("case_insensitive: true", "output_path: out-key\noutput_format: csv"),
		"cast.yaml": config("cast_to: Int64", ""), "typed.yaml": config("", "source: {options: {schema_overrides: {ssn: Int64}}}"),
		"unmasked.yaml": "output_path: shown\noutput_format: csv",
	}
	for _, format := range []string{"csv", "json", "ndjson", "parquet", "arrow"} {
		files[format+".yaml"] = config("", "output_path: out-"+format+"\noutput_format: "+format)
	}
	inFolder(t, files)
	for path, content := range map[string]string{"parts/ssn=hush1/0.csv": "id,open\n1,a\n", "parts/ssn=hush2/0.csv": "", "cut/ssn=hush3/0.csv": "id,open\n1,a,b\n"} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		files[path] = content
	}
	leaks := func(text string) bool {
		return strings.Contains(strings.ToLower(text), "hush") || strings.Contains(text, "77771")
	}

	const reports = " --show 99 -vv --html r.html --markdown r.md --markdown-max-rows 99 --junit r.xml --otel r.json"
	for _, c := range []struct {
		line   string
		status int
		phrase string
	}{
		{"a.csv b.csv -k id -c csv.yaml --save-baseline base.json" + reports, 1, "*** → ***"},
		{"a.csv b.csv -k id -c json.yaml --json --show 99", 1, `"kode": 11`},
		{"a.csv b.csv -k id -c ndjson.yaml --emit ndjson", 1, `"ssn_source":null,"ssn_target":"***"`},
		{"a.csv b.csv -k id -c parquet.yaml --emit csv", 1, "***,***,false"},
		{"a.csv b.csv -k id -c arrow.yaml --emit arrow", 1, "******"},
		{"a.csv b.csv -k ssn -c key.yaml --show 99 --html key.html", 1, "ssn=***"},
		{"a.csv b.csv --pair-by content -c plain.yaml --show 99", 1, "pay=***"},
		{"a.csv b.csv -k ssn -c key.yaml --save-baseline keys.json", 3, "which is masked"},
		{"twice.csv b.csv -k ssn -c key.yaml", 3, "more than once: ***"},
		{"a.csv b.csv -k id -c cast.yaml --json", 3, "holds ***"},
		{"a.csv b.csv -k id -c typed.yaml", 3, "holds ***"},
		{"bad.ndjson b.csv -k id -c plain.yaml", 3, "twice in one object: ***"},
		{"parts b.csv -k id -c plain.yaml -vv", 1, "ssn=***"},
		{"cut b.csv -k id -c plain.yaml", 3, "ssn=***"},
		{"parts b.csv -k id -c typed.yaml", 3, "ssn=***"},
		{"suggest a.csv b.csv -k id -c cast.yaml", 3, "holds ***"},
		{"suggest a.csv b.csv -k ssn -c key.yaml", 0, "ssn=***"},
		{"suggest a.csv b.csv -k ssn -c key.yaml --json", 0, `"ssn": "***"`},
		{"crosswalk a.csv b.csv -k id -c plain.yaml", 0, "Ann"},
	} {
		stdout, stderr := call(t, c.line, c.status)
		if wantText(t, stdout+stderr, c.phrase); leaks(stdout + stderr) {
			t.Errorf("rowdiff %s shows a masked value:\n%s%s", c.line, stdout, stderr)
		}
	}
	// Parquet is compressed, so it is read back.
	stdout, _ := call(t, "out-parquet/changed_rows.parquet out-parquet/added_rows.parquet --pair-by position --emit csv", 1)
	if wantText(t, stdout, "_change"); leaks(stdout) {
		t.Errorf("a Parquet file has a masked value:\n%s", stdout)
	}

	call(t, "a.csv b.csv -k id -c unmasked.yaml", 1)
	written := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if _, given := files[filepath.ToSlash(path)]; err != nil || entry.IsDir() || given {
			return err
		}
		content, err := os.ReadFile(path)
		if written++; leaks(string(content)) != strings.HasPrefix(path, "shown") {
			t.Errorf("%s: a masked value in it is %v", path, leaks(string(content)))
		}
		return err
	})
	if err != nil || written < 25 {
		t.Errorf("%d files were checked: %v", written, err)
	}
}
