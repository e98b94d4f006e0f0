package sqlserver

import (
	"bytes"
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"

	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
)

// The driver decodes text itself and keeps the bytes, so text that it may have changed is refused.

// vetText makes a column refuse the cells that more than one stored value would give.
func vetText(column *sqldriver.Column, meta sqldriver.Meta) {
	const fix = "select CAST(the column AS varbinary(max)) in a query to compare its bytes, or add lossy_text=true to the URI"
	replaced := &sqldriver.Ambiguity{Fix: fix, Cause: "has text that cannot be told from other text: " +
		"a byte that its code page leaves undefined, a second code for one character, half of a surrogate pair, or U+FFFD, which stands for those"}
	doubled := &sqldriver.Ambiguity{Fix: fix, Cause: "has a character for which its code page has two codes"}
	mixed := &sqldriver.Ambiguity{
		Cause: "holds both text and other values that are spelled alike, such as '1' and 1",
		Fix:   "cast it to one type in a query, or add lossy_text=true to the URI",
	}
	var twins []rune
	var mixture sqldriver.Mixture
	variant := meta.Native == "SQL_VARIANT"
	if meta.Native == "CHAR" || meta.Native == "VARCHAR" || meta.Native == "TEXT" {
		if twins = doubledIn(meta); twins != nil {
			column.Select = fmt.Sprintf(selectUsualCodes, quote(meta.Name))
		}
	}
	column.Ambiguous = func(cell driver.Value, text []byte) *sqldriver.Ambiguity {
		_, isText := cell.(string)
		switch {
		case bytes.Contains(text, []byte("\uFFFD")):
			return replaced
		case twins != nil && hasAny(text, twins):
			return doubled
		case variant && mixture.Add(text, isText):
			return mixed
		}
		return nil
	}
}

// selectUsualCodes has the server decode a table's column, and send U+FFFD for a value that
// does not encode to the same bytes again. So only the unusual one of two codes is refused.
const selectUsualCodes = `CASE WHEN CAST(CAST(%[1]s AS varchar(max)) AS varbinary(max))` +
	` <> CAST(CAST(CAST(%[1]s AS nvarchar(max)) AS varchar(max)) AS varbinary(max))` +
	` THEN NCHAR(65533) ELSE CAST(%[1]s AS nvarchar(max)) END AS %[1]s`

func hasAny(text []byte, sorted []rune) bool {
	return bytes.ContainsFunc(text, func(r rune) bool {
		_, found := slices.BinarySearch(sorted, r)
		return found
	})
}

// doubledIn returns, in order, the characters that have two codes in a column's code page.
// Only 932 and 950 have any. The driver knows the collation, and does not export it.
func doubledIn(meta sqldriver.Meta) []rune {
	collation := reflect.ValueOf(meta.Rows).Elem().FieldByName("cols").Index(meta.Index).FieldByName("ti").FieldByName("Collation")
	language, order := collation.FieldByName("LcidAndFlags").Uint()&0xffff, collation.FieldByName("SortId").Uint()
	switch {
	case language == 0x0411, order == 192, order == 193, order == 200:
		return doubledInJapanese()
	case language&0x3ff == 4 && language != 0x0804 && language != 0x1004, order == 196, order == 197, order == 202:
		return doubledInTaiwanese()
	}
	return nil
}

func doubledInTaiwanese() []rune { return []rune("═╞╡╪╭╮╯╰十卅") }

var doubledInJapanese = sync.OnceValue(func() (doubled []rune) {
	decoder, seen := japanese.ShiftJIS.NewDecoder(), map[rune]bool{}
	for code := 0x8140; code <= 0xfcfc; code++ {
		text, _ := decoder.Bytes([]byte{byte(code >> 8), byte(code)}) // A code with no character gives U+FFFD.
		if r, size := utf8.DecodeRune(text); size == len(text) && r != utf8.RuneError {
			if seen[r] {
				doubled = append(doubled, r)
			}
			seen[r] = true
		}
	}
	slices.Sort(doubled)
	return doubled
})
