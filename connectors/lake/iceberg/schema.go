//go:build full

package iceberg

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream/value"
)

type schema struct {
	ID     int     `json:"schema-id"`
	Fields []field `json:"fields"`
}

type field struct {
	ID      int32           `json:"id"`
	Name    string          `json:"name"`
	Type    *fieldType      `json:"type"`
	Default json.RawMessage `json:"initial-default"`
}

// fieldType is written as its name alone, unless it is nested.
type fieldType struct {
	Name      string     `json:"type"`
	Fields    []field    `json:"fields"`
	ElementID int32      `json:"element-id"`
	Element   *fieldType `json:"element"`
	KeyID     int32      `json:"key-id"`
	Key       *fieldType `json:"key"`
	ValueID   int32      `json:"value-id"`
	Value     *fieldType `json:"value"`
}

func (t *fieldType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.Name)
	}
	type nested fieldType
	return json.Unmarshal(text, (*nested)(t))
}

// resolve returns the type without its parts, and the parts. It reports whether the type can be read.
func (t *fieldType) resolve() (value.Type, []field, bool) {
	var typ value.Type
	var parts []field
	switch name := strings.ReplaceAll(t.Name, " ", ""); name {
	case "unknown":
	case "boolean":
		typ.Kind = value.Bool
	case "int":
		typ.Kind, typ.Bits = value.Int, 32
	case "long":
		typ.Kind, typ.Bits = value.Int, 64
	case "float":
		typ.Kind, typ.Bits = value.Float, 32
	case "double":
		typ.Kind, typ.Bits = value.Float, 64
	case "date":
		typ.Kind = value.Date
	case "time":
		typ.Kind, typ.Unit = value.Time, value.Micro
	case "timestamp", "timestamptz", "timestamp_ns", "timestamptz_ns":
		typ.Kind, typ.Unit = value.Timestamp, value.Micro
		if strings.HasSuffix(name, "_ns") {
			typ.Unit = value.Nano
		}
		if strings.HasPrefix(name, "timestamptz") {
			typ.Zone = "UTC"
		}
	case "string", "uuid":
		typ.Kind = value.Text
	case "binary":
		typ.Kind = value.Binary
	case "struct":
		typ.Kind, parts = value.Struct, t.Fields
	case "list":
		typ.Kind, parts = value.List, []field{{ID: t.ElementID, Name: "element", Type: t.Element}}
	case "map":
		typ.Kind, parts = value.Map, []field{{ID: t.KeyID, Name: "key", Type: t.Key}, {ID: t.ValueID, Name: "value", Type: t.Value}}
	default:
		if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &typ.Precision, &typ.Scale); err != nil {
			return value.Type{Kind: value.Binary}, nil, strings.HasPrefix(name, "fixed[")
		}
		typ.Kind = value.Decimal
		return typ, nil, typ.Precision >= 1 && typ.Precision <= 38 && typ.Scale >= 0 && typ.Scale <= typ.Precision
	}
	return typ, parts, true
}

// mapping gives, by field id, the names that a field has in files that have no ids.
type mapping map[int32][]string

type mappedField struct {
	ID     *int32        `json:"field-id"`
	Names  []string      `json:"names"`
	Fields []mappedField `json:"fields"`
}

func parseMapping(text string) (mapping, error) {
	var pending []mappedField
	if err := json.Unmarshal([]byte(cmp.Or(text, "[]")), &pending); err != nil {
		return nil, fmt.Errorf("its name mapping is damaged: %w", err)
	}
	m := make(mapping)
	for ; len(pending) > 0; pending = append(pending[1:], pending[0].Fields...) {
		if f := pending[0]; f.ID != nil {
			m[*f.ID] = f.Names
		}
	}
	return m, nil
}

func (m mapping) fields(list []field, depth int) ([]lake.Field, error) {
	if depth > value.MaxDepth {
		return nil, unsupported(fmt.Sprintf("has a type nested more than %d deep", value.MaxDepth))
	}
	fields, ids := make([]lake.Field, len(list)), make(map[int32]bool)
	for i, f := range list {
		if f.Type == nil || ids[f.ID] {
			return nil, fmt.Errorf("the field %q has no type, or no id of its own", f.Name)
		}
		ids[f.ID] = true
		typ, parts, known := f.Type.resolve()
		if !known {
			return nil, unsupported(fmt.Sprintf("has the field %q of type %q", f.Name, f.Type.Name))
		}
		to := &fields[i]
		*to = lake.Field{Name: f.Name, ID: f.ID, Stored: m[f.ID], Type: typ, UUID: f.Type.Name == "uuid"}
		var err error
		if to.Parts, err = m.fields(parts, depth+1); err != nil {
			return nil, err
		}
		var ok bool
		if to.Default, ok = parseLiteral(to, f.Default); !ok {
			return nil, fmt.Errorf("the default of the field %q is not a %s", f.Name, f.Type.Name)
		}
	}
	return fields, nil
}

// narrow returns the column that is or holds a field, with all other members of its structs left out.
func narrow(list []field, id int32) (field, bool) {
	for _, f := range list {
		if f.ID == id {
			return f, true
		}
		if f.Type == nil {
			continue
		}
		if member, ok := narrow(f.Type.Fields, id); ok {
			f.Type = &fieldType{Name: f.Type.Name, Fields: []field{member}}
			return f, true
		}
	}
	return field{}, false
}

// column returns the narrowed column of a field. One that has been dropped has its last type.
func (s *scan) column(id int32) (lake.Field, error) {
	newestFirst := slices.SortedFunc(slices.Values(s.meta.Schemas), func(a, b schema) int { return cmp.Compare(b.ID, a.ID) })
	for _, candidate := range slices.Insert(newestFirst, 0, *s.schema) {
		if f, ok := narrow(candidate.Fields, id); ok {
			fields, err := s.mapping.fields([]field{f}, 0)
			if err != nil {
				return lake.Field{}, err
			}
			return fields[0], nil
		}
	}
	return lake.Field{}, fmt.Errorf("it deletes rows by the field with id %d, which no schema has", id)
}
