package rowdiff

import (
	"maps"
	"testing"
)

func TestARuleStaysWithItsColumnWhenAnotherTakesItsName(t *testing.T) {
	rename := func(from, to string) Rule { return Rule{ColumnNames: []string{from}, RenameTo: to} }
	loose := rename("a", "b")
	loose.AbsoluteTolerance = new(5.0)
	for name, c := range map[string]struct {
		rules  []Rule
		ignore []string
	}{
		"ignored by a rule": {rules: []Rule{{ColumnNames: []string{"a"}, Ignore: true}, rename("b", "a")}},
		"ignored by a flag": {rules: []Rule{rename("b", "a")}, ignore: []string{"a"}},
		"swapped":           {rules: []Rule{loose, rename("b", "a")}},
	} {
		config := csvFiles(t, "id,a,b\n1,7,100\n", "id,a,b\n1,104,9\n", "id")
		config.Rules = c.rules
		if got := mustRun(t, config, Options{Ignore: c.ignore}).ColumnMismatches; !maps.Equal(got, map[string]int64{"a": 1}) {
			t.Errorf("%s: the mismatches are %v", name, got)
		}
	}
}
