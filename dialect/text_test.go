package dialect

import (
	"errors"
	"testing"

	"github.com/rowdiff/rowdiff/stages/plan"
)

// The patterns for a final sigma go through the same checks as a user's.
func TestEveryEngineCanLowercase(t *testing.T) {
	for _, d := range []*Dialect{Postgres(), DuckDB(), Spark(), Snowflake(), BigQuery()} {
		engine, s := d.Name, &scope{Dialect: d, chain: &chain{}}
		sql, err := s.trimAndLower("x", &plan.Rule{Lowercase: true})
		if len(sql) > 32<<10 {
			err = errors.New("the expression is too long")
		}
		if err != nil {
			t.Errorf("%s: %v", engine, err)
		}
	}
}
