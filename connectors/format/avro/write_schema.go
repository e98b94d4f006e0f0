package avro

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream/value"
)

// originalName is the attribute in which a field keeps a name that Avro does not allow.
const originalName = "rowdiff.name"

var notInName = regexp.MustCompile(`^[0-9]|[^A-Za-z0-9_]`)

// shape says how the values of a column, or of a part of one, are handed to the library.
type shape struct {
	typ value.Type
	// name is the name of a field, and avroName is what the schema calls it.
	name, avroName string
	// branch names the type in its union with null.
	branch string
	// members holds a Struct's fields, a List's element, or the record of a Map's key and value.
	members []shape
}

// declarer spells out a schema. A plain one is stored in the same bytes as the file's, and is the
// one that the library encodes with. It has bare integers for dates, times and the digits of
// decimals, and arrays for maps, whose entries the library would shuffle and merge.
type declarer struct {
	plain   bool
	records int
}

// nullable declares the union of null and a type that arrow.StoredType returned.
func (d *declarer) nullable(t value.Type) (shape, string) {
	if t.Kind == value.Null {
		return shape{}, `"null"`
	}
	s, schema := d.declare(t)
	return s, `["null",` + schema + `]`
}

func (d *declarer) declare(t value.Type) (s shape, schema string) {
	s, logical := shape{typ: t}, ""
	switch whole := t.Kind == value.Int || t.Kind == value.Uint; {
	case t.Kind == value.Struct:
		return d.record(t.Fields, false)
	case t.Kind.Nested():
		return d.array(t)
	case t.Kind == value.Uint && t.Bits == 64:
		return d.declare(value.Type{Kind: value.Decimal, Precision: t.Digits()})
	case t.Kind == value.Decimal: // Avro's scale lies between 0 and the precision.
		s.branch, s.typ.Scale = "bytes.decimal", max(t.Scale, 0)
		precision, scale := max(t.Precision-min(t.Scale, 0), t.Scale), s.typ.Scale
		if d.plain {
			scale = 0
		}
		return s, fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, precision, scale)
	case whole && t.Width() == 4:
		s.branch = "int"
	case whole:
		s.branch = "long"
	case t.Kind == value.Float && t.Bits <= 32:
		s.branch = "float"
	case t.Kind == value.Float:
		s.branch = "double"
	case t.Kind == value.Bool:
		s.branch = "boolean"
	case t.Kind == value.Binary:
		s.branch = "bytes"
	case t.Kind == value.Date:
		s.branch, logical = "int", "date"
	case t.Kind == value.Time && t.Unit <= value.Milli:
		s.branch, logical, s.typ.Unit = "int", "time-millis", value.Milli
	case t.Kind == value.Time && t.Unit == value.Micro:
		s.branch, logical = "long", "time-micros"
	case t.Kind == value.Timestamp:
		s.branch, s.typ.Unit = "long", max(t.Unit, value.Milli)
		if logical = "timestamp-" + [...]string{"millis", "millis", "micros", "nanos"}[t.Unit]; t.Zone == "" {
			logical = "local-" + logical
		}
	default: // No other Avro type holds every duration, or a time of day in nanoseconds.
		s.branch, s.typ = "string", value.Type{Kind: value.Text}
	}
	if logical == "" || d.plain {
		return s, `"` + s.branch + `"`
	}
	return s, fmt.Sprintf(`{"type":%q,"logicalType":%q}`, s.branch, logical)
}

// array declares a List or a Map. Avro's maps have text keys, so any other is an array of its entries.
func (d *declarer) array(t value.Type) (shape, string) {
	var item shape
	schema, textKeys := "", t.Fields[0].Type.Kind == value.Text
	switch {
	case t.Kind == value.List:
		item, schema = d.nullable(t.Fields[0].Type)
	case textKeys && !d.plain:
		_, schema = d.nullable(t.Fields[1].Type)
		return shape{}, `{"type":"map","values":` + schema + `}`
	default:
		item, schema = d.record([]value.Field{{Name: "key", Type: t.Fields[0].Type}, {Name: "value", Type: t.Fields[1].Type}}, true)
	}
	return shape{typ: t, branch: "array", members: []shape{item}}, `{"type":"array","items":` + schema + `}`
}

// record declares some fields, all of which may be NULL except the key of a map's entry.
func (d *declarer) record(fields []value.Field, isEntry bool) (shape, string) {
	d.records++
	s := shape{typ: value.Type{Kind: value.Struct}, branch: fmt.Sprint("record", d.records)}
	taken, seen := map[string]bool{"": true}, map[string]bool{}
	for _, f := range fields {
		taken[f.Name] = true
	}
	declared := make([]string, len(fields))
	for i, f := range fields {
		declare, original := d.nullable, ""
		if isEntry && i == 0 {
			declare = d.declare
		}
		member, schema := declare(f.Type)
		member.name = f.Name
		member.avroName = notInName.ReplaceAllStringFunc(f.Name, func(c string) string { return fmt.Sprintf("_x%X", c) })
		if member.avroName != f.Name || f.Name == "" || seen[f.Name] {
			for taken[member.avroName] {
				member.avroName += "_"
			}
			if utf8.ValidString(f.Name) && !seen[f.Name] { // Otherwise two fields could be read back as one.
				original = fmt.Sprintf(`,%q:%s`, originalName, value.AppendJSONString(nil, []byte(f.Name)))
			}
		}
		taken[member.avroName], seen[f.Name], s.members = true, true, append(s.members, member)
		declared[i] = fmt.Sprintf(`{"name":%q,"type":%s%s}`, member.avroName, schema, original)
	}
	return s, fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, s.branch, strings.Join(declared, ","))
}
