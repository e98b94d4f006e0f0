package avro

import (
	"fmt"
	"strings"
	"testing"
)

func TestEnumSymbolsThatWouldReadAsOne(t *testing.T) {
	for _, symbols := range []string{`"\ud800", "\ud801"`, "\"\x81\", \"\x8D\""} {
		_, err := parseSchema("input", `{"type": "enum", "name": "e", "symbols": [`+symbols+`]}`)
		if !strings.Contains(fmt.Sprint(err), "not Unicode text") {
			t.Errorf("%q: got %v", symbols, err)
		}
	}
}
