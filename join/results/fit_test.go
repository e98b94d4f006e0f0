package results

import (
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream/value"
)

func TestStoredNumberIsWrittenAsADecimalWhereItFits(t *testing.T) {
	declared, unbounded := value.StoredNumber(10, 2), value.StoredNumber(0, 0)
	for _, c := range []struct {
		typ                 value.Type
		numbers, want, last string
	}{
		{declared, "99999999.99 -1.50", "Decimal(10, 2)", "-1.50"},
		{declared, "NaN 1.50", "Float64", "1.5"},
		{unbounded, "12345678901234567890.5", "Decimal(38, 10)", "12345678901234567890.5000000000"},
		{unbounded, "0.33333333333333333333", "Decimal(38, 20)", "0.33333333333333333333"},
		{unbounded, "NaN 0.33333333333333333333", "String", "0.33333333333333333333"},
	} {
		f := newFit(&c.typ)
		var v value.Value
		for number := range strings.FieldsSeq(c.numbers) {
			v.Load(&c.typ, []byte(number))
			f.see(&v)
		}
		if chosen := f.chosen(); !convert(&v, chosen) || chosen.String() != c.want || string(value.AppendText(nil, &v)) != c.last {
			t.Errorf("%s: got %s as %s", c.numbers, value.Brief(&v), chosen)
		}
	}
}
