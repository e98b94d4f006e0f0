package command

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode"
)

const proposalSources = "source: {path: a.csv}\ntarget: {path: b.csv}\nprimary_keys: [id]\n"

// pasteAndRun puts a command's rules above the others, wants a match then, and returns what was on stderr.
func pasteAndRun(t *testing.T, command, rules string) (stderr string) {
	t.Helper()
	configure := func(text string) {
		if err := os.WriteFile("rowdiff.yaml", []byte(proposalSources+text+rules), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	configure("rules:\n")
	call(t, "run", exitDrift)
	stdout, stderr := call(t, command, 0)
	if strings.ContainsFunc(stdout+stderr, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("a terminal would act on %q", stdout+stderr)
	}
	configure(stdout)
	call(t, "run --fail-on-warning", exitMatch)
	again, _ := call(t, command, 0)
	wantText(t, again, "")
	return stderr
}

func TestHostileValuesSurvivePasting(t *testing.T) {
	hostile := []string{
		"N", "y", "Off", "1", "null", "~", "0x1F", "1e3", ".inf", "2024-01-02", "<<", "[", "]", "{", "}", "*a", "&a", "- a", "a: b", "a #b", " a ",
		`"'\`, "a\nb", "a\r\tb", "\x1b[2J", "\x7f\u0085\u2028\ufeff\u202e", "é😀", "${HOME}", strings.Repeat("long", 300),
	}
	var files [2]strings.Builder
	for side := range files {
		rows := [][]string{{"id", "no: \x1b[1m#"}}
		for i := range hostile {
			rows = append(rows, []string{fmt.Sprint(i), hostile[(i+side)%len(hostile)]})
		}
		if err := csv.NewWriter(&files[side]).WriteAll(rows); err != nil {
			t.Fatal(err)
		}
	}
	inFolder(t, map[string]string{"a.csv": files[0].String(), "b.csv": files[1].String()})
	wantText(t, pasteAndRun(t, "crosswalk --min-support 1", ""), `"N" -> "y": 1 of 1 row (100%)`)

	inFolder(t, map[string]string{"a.csv": "id,null\n1,null\n2,\"\"\n3,-1\n4,\\N\n5,-\n", "b.csv": "id,null\n1,\n2,\n3,\n4,\n5,\n"})
	wantText(t, pasteAndRun(t, "suggest", ""), "explains 5 of 5 differing rows")
}

func TestPastedRuleGovernsItsColumn(t *testing.T) {
	const rename, clean = "  - {column_names: [old], rename_to: new", "regex_replace: {'!': ''}}\n"
	for name, c := range map[string]struct{ column, rules, note string }{
		"renamed":            {"old", rename + ", " + clean, `rules[0] already governs "new"`},
		"by its target name": {"old", rename + "}\n  - {column_names: [new], " + clean, `rules[1] already governs "new"`},
		"by a pattern":       {"new", "  - {pattern: n, " + clean, "needs a rule of its own"},
		"among others":       {"new", "  - {column_names: [other, new], " + clean, "needs a rule of its own"},
	} {
		for _, command := range []string{"suggest -q", "crosswalk -q --min-support 1"} {
			t.Run(name+"/"+command, func(t *testing.T) {
				inFolder(t, map[string]string{"a.csv": "id," + c.column + ",other\n1,A!,x\n", "b.csv": "id,new,other\n1,a,x\n"})
				stderr := pasteAndRun(t, command, c.rules)
				if wantText(t, stderr, c.note); strings.Count(stderr, "\n") != 1 {
					t.Errorf("--quiet left more than the note: %q", stderr)
				}
			})
		}
	}
}

func TestProposalFlags(t *testing.T) {
	inFolder(t, nil)
	for _, line := range []string{
		"crosswalk --min-confidence 0.5", "crosswalk --min-confidence 1.1", "crosswalk --min-confidence NaN", "crosswalk --min-support 0",
		"crosswalk --min-support 1.5", "crosswalk --sample-fraction 0", "suggest --max-share 0", "suggest --max-share 2", "suggest --min-support 1",
	} {
		call(t, line+" old.csv new.csv", exitUsage)
	}
	stdout, stderr := call(t, "crosswalk - new.csv -k id --json --stats", 0)
	wantText(t, stdout, "[]\n")
	wantText(t, stderr, "source read")
	stdout, _ = call(t, "suggest old.csv new.csv -k id --max-share 0.05", 0)
	wantText(t, stdout, "absolute_tolerance: 2\n")
	stdout, _ = call(t, "suggest old.csv new.csv --pair-by content --json", exitFailed)
	wantText(t, stdout, "ConfigError")
}
