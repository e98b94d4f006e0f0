package stream

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	denied := SpillFailure("spill", &fs.PathError{Op: "open", Path: "spill/1", Err: fs.ErrPermission})
	for _, c := range [][2]string{
		{Size(1023), "1023 B"},
		{Size(1536), "1.5 KiB"},
		{Size(128 * MiB), "128 MiB"},
		{Count(1, "row"), "1 row"},
		{Count(1_002_030, "row"), "1,002,030 rows"},
		{Percent(0, 0), "0%"},
		{Percent(1, 1e6), "<0.01%"},
		{Percent(1, 8), "12.5%"},
		{Percent(999_999, 1e6), ">99.99%"},
		{Percent(5, 5), "100%"},
		{Plain(`größe\x`), `größe\x`},
		{Plain(""), `""`},
		{Plain("id "), `"id "`},
		{Plain("a\x1b[2J"), `"a\x1b[2J"`},
		{Nearest("Treshold", []string{"rules", "threshold", "target"}), "threshold"},
		{QuoteNames(slices.Repeat([]string{"a"}, 22)), strings.Repeat(`"a", `, 20) + "and 2 more"},
		{Tabulate([][]string{{"日本", "1", "x"}, {"a", "20", ""}}, 1), "  日本   1  x\n  a     20\n"},
		{(&ConfigError{Place: "a.yaml:3", Cause: "cause", Fix: "fix"}).Error(), "a.yaml:3: cause; fix"},
		{(&DataIntegrityError{Cause: "cause"}).Error(), "cause"},
		{strings.Split(SpillFailure("other", denied).Error(), ";")[0], "spill: cannot use the spill folder: permission denied"},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
