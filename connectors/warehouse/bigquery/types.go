//go:build full

package bigquery

import (
	"cmp"
	"database/sql/driver"
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"

	api "google.golang.org/api/bigquery/v2"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream/value"
)

// column reads cells as the library decodes them: text, or lists and maps in a nested value.
type column struct {
	database.Column
	convert sqldriver.Converter
}

func describe(field *api.TableFieldSchema) column {
	field = cmp.Or(field, &api.TableFieldSchema{})
	c := single(field)
	if field.Mode == "REPEATED" {
		c = listOf(c)
	}
	c.Name = field.Name
	return c
}

func of(native string, t value.Type, convert sqldriver.Converter) column {
	return column{database.Column{Field: value.Field{Type: t}, Native: native}, convert}
}

// single maps a type, which the API may call by its name in legacy SQL.
func single(field *api.TableFieldSchema) column {
	text := value.Type{Kind: value.Text}
	switch native := field.Type; native {
	case "INTEGER", "INT64":
		return of("INT64", value.Type{Kind: value.Int, Bits: 64}, sqldriver.Integer)
	case "FLOAT", "FLOAT64":
		return of("FLOAT64", value.Type{Kind: value.Float, Bits: 64}, sqldriver.Float)
	case "NUMERIC":
		return of(native, value.Type{Kind: value.Decimal, Precision: 38, Scale: 9}, sqldriver.Decimal)
	case "BIGNUMERIC":
		return of(native, value.StoredNumber(0, 0), sqldriver.Number)
	case "BOOLEAN", "BOOL":
		return of("BOOL", value.Type{Kind: value.Bool}, truth)
	case "BYTES":
		return of(native, value.Type{Kind: value.Binary}, decoded)
	case "DATE":
		return of(native, value.Type{Kind: value.Date}, sqldriver.ISO)
	case "TIME":
		return of(native, value.Type{Kind: value.Time, Unit: value.Micro}, clock)
	case "DATETIME":
		return of(native, value.Type{Kind: value.Timestamp, Unit: value.Micro}, sqldriver.ISO)
	case "TIMESTAMP":
		if field.TimestampPrecision != nil && *field.TimestampPrecision > 6 {
			return of("TIMESTAMP(12)", text, refuse) // Its picoseconds do not arrive.
		}
		return of(native, value.Type{Kind: value.Timestamp, Unit: value.Micro, Zone: "UTC"}, microseconds)
	case "INTERVAL":
		return of(native, text, interval)
	case "RANGE":
		if field.RangeElementType != nil {
			return of(native, text, rangeOf(single(&api.TableFieldSchema{Type: field.RangeElementType.Type})))
		}
	case "RECORD", "STRUCT":
		return structOf(field.Fields)
	}
	return of(field.Type, text, sqldriver.Bytes)
}

func refuse(dst []byte, _ *value.Type, _ driver.Value) ([]byte, bool) { return dst, false }

func truth(dst []byte, _ *value.Type, cell driver.Value) ([]byte, bool) {
	text, _ := sqldriver.Borrow(cell)
	is, ok := value.ParseBool(text)
	return append(dst, byte(value.OfBool(is).Int)), ok
}

func decoded(dst []byte, _ *value.Type, cell driver.Value) ([]byte, bool) {
	text, ok := sqldriver.Borrow(cell)
	dst, err := base64.StdEncoding.AppendDecode(dst, text)
	return dst, ok && err == nil
}

func clock(dst []byte, t *value.Type, cell driver.Value) ([]byte, bool) {
	text, _ := sqldriver.Borrow(cell)
	seconds, nanos, rest, ok := value.ScanClock(text)
	dst, fits := sqldriver.AppendTime(dst, t, seconds, nanos)
	return dst, ok && fits && len(rest) == 0
}

func microseconds(dst []byte, t *value.Type, cell driver.Value) ([]byte, bool) {
	text, _ := sqldriver.Borrow(cell)
	ticks, ok := value.ParseInt(text)
	v := value.OfTicks(value.Timestamp, value.Micro, ticks)
	return value.AppendCell(dst, t, &v), ok
}

// intervalForm is years-months, days and a clock, each with its own sign.
var intervalForm = regexp.MustCompile(`^([-+]?)(\d{1,9})-(\d{1,9}) ([-+]?\d{1,9}) ([-+]?)(\d{1,9}):(\d\d?):(\d\d?(?:\.\d{1,9})?)$`)

func interval(dst []byte, _ *value.Type, cell driver.Value) ([]byte, bool) {
	text, _ := cell.(string)
	parts := intervalForm.FindStringSubmatch(text)
	if parts == nil {
		return dst, false
	}
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(parts[i], 10, 64) // The form allows only what fits.
		return n
	}
	months := 12*number(2) + number(3)
	if parts[1] == "-" {
		months = -months
	}
	seconds, ok := value.ParseExact([]byte(parts[8]))
	if seconds = seconds.Add(value.Exact{Coef: 3600*number(6) + 60*number(7)}); parts[5] == "-" {
		seconds = seconds.Neg()
	}
	return value.AppendInterval(dst, months, number(4), seconds), ok
}

// load converts a part of a larger value. The result is valid until scratch is used again.
func (c *column) load(scratch *[]byte, cell driver.Value) (v value.Value, fits bool) {
	if cell == nil {
		return v, true
	}
	if *scratch, fits = c.convert((*scratch)[:0], &c.Type, cell); fits {
		v.Load(&c.Type, *scratch)
	}
	return v, fits
}

// rangeOf spells the bounds as rowdiff prints their type, since timestamps arrive as counts.
func rangeOf(element column) sqldriver.Converter {
	var scratch []byte
	return func(dst []byte, _ *value.Type, cell driver.Value) ([]byte, bool) {
		text, _ := cell.(string)
		text, opened := strings.CutPrefix(text, "[")
		text, closed := strings.CutSuffix(text, ")")
		start, end, split := strings.Cut(text, ", ")
		for i, bound := range [...]string{start, end} {
			dst = append(dst, [...]string{"[", ", "}[i]...)
			if strings.EqualFold(bound, "UNBOUNDED") || strings.EqualFold(bound, "NULL") {
				dst = append(dst, "UNBOUNDED"...)
			} else if v, fits := element.load(&scratch, bound); fits {
				dst = value.AppendText(dst, &v)
			} else {
				return dst, false
			}
		}
		return append(dst, ')'), opened && closed && split
	}
}

// appendMember appends a member of a nested value, which arrives as {"v": cell}.
func (c *column) appendMember(dst []byte, scratch *[]byte, member driver.Value) ([]byte, bool) {
	wrapper, ok := member.(map[string]any)
	v, fits := c.load(scratch, wrapper["v"])
	return value.AppendNested(dst, &v), ok && fits
}

func listOf(element column) column {
	var scratch []byte
	t := value.Type{Kind: value.List, Fields: []value.Field{{Name: "item", Type: element.Type}}}
	return of("ARRAY", t, func(dst []byte, _ *value.Type, cell driver.Value) ([]byte, bool) {
		members, ok := cell.([]any)
		dst, mark := value.BeginNested(dst, value.List)
		for i := 0; ok && i < len(members); i++ {
			dst, ok = element.appendMember(dst, &scratch, members[i])
		}
		return value.EndNested(dst, mark), ok
	})
}

func structOf(fields []*api.TableFieldSchema) column {
	var scratch []byte
	t, parts := value.Type{Kind: value.Struct}, make([]column, len(fields))
	for i, field := range fields {
		parts[i] = describe(field)
		t.Fields = append(t.Fields, parts[i].Field)
	}
	return of("STRUCT", t, func(dst []byte, _ *value.Type, cell driver.Value) ([]byte, bool) {
		row, ok := cell.(map[string]any)
		members, _ := row["f"].([]any)
		ok = ok && len(members) == len(parts)
		dst, mark := value.BeginNested(dst, value.Struct)
		for i := 0; ok && i < len(parts); i++ {
			dst, ok = parts[i].appendMember(value.AppendFieldName(dst, parts[i].Name), &scratch, members[i])
		}
		return value.EndNested(dst, mark), ok
	})
}
