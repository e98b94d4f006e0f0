package avro

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream/value"
)

// wire is how a value is stored.
type wire uint8

const (
	null wire = iota
	boolean
	varint32
	varint64
	float32Bits
	float64Bits
	sized // a length and that many bytes
	fixed
	enum
	array
	mapping
	record
	// optional is a union whose branches other than null are read as one type, and union any other.
	optional
	union
)

// node is one type of a schema. A recursive type is a cycle of nodes.
type node struct {
	wire    wire
	meaning meaning
	typ     value.Type
	// label names the type as a branch of a union.
	label string
	size  int // of a fixed
	scale int // of a longDecimal
	// members holds a record's fields, a union's branches, or the one type in an array or a map.
	members []*node
	// names holds the names of fields or branches, or an enum's symbols.
	names []string
	// parts counts the types that typ spells out.
	parts int
}

// definition is a type in its object form.
type definition map[string]json.RawMessage

// text returns an attribute, or nothing if it is not a string.
func (d definition) text(key string) (text string) {
	_ = json.Unmarshal(d[key], &text) // The caller refuses a missing one where it matters.
	return text
}

// number returns an attribute, or -1 if it is not a whole number. Some writers put it in quotes.
func (d definition) number(key string) int {
	n := -1
	_ = json.Unmarshal(bytes.Trim(d[key], `"`), &n) // As in text.
	return n
}

type schemaParser struct {
	place string
	named map[string]*node
}

func parseSchema(place, text string) (*node, error) {
	if text == "" {
		return nil, errors.New("its header has no schema")
	}
	p := schemaParser{place: place, named: map[string]*node{}}
	root, err := p.parse([]byte(text), "", 0)
	if err != nil {
		return nil, fmt.Errorf("its schema is not valid: %w", err)
	}
	return root, nil
}

func (p *schemaParser) parse(raw json.RawMessage, namespace string, depth int) (*node, error) {
	// A union and an object around a name each add a level here, but none to a value.
	if err := connectors.CheckDepth(p.place, depth/3); err != nil {
		return nil, err
	}
	switch raw = bytes.TrimSpace(raw); {
	case bytes.HasPrefix(raw, []byte("[")):
		return p.parseUnion(raw, namespace, depth)
	case bytes.HasPrefix(raw, []byte(`"`)):
		var name string
		if err := json.Unmarshal(raw, &name); err != nil {
			return nil, err
		}
		for _, n := range []*node{primitive(name), p.named[namespace+"."+name], p.named[name], p.named["."+name]} {
			if n != nil {
				return n, nil
			}
		}
		return nil, fmt.Errorf("the type %.80q is not defined", name)
	}
	var d definition
	if err := json.Unmarshal(raw, &d); err != nil || d == nil {
		return nil, errors.New("a type is missing, or is not JSON")
	}
	switch kind := d.text("type"); kind {
	case "record", "error", "enum", "fixed":
		return p.parseNamed(d, kind, namespace, depth)
	case "array":
		items, err := p.parse(d["items"], namespace, depth+1)
		if err != nil {
			return nil, err
		}
		n := &node{wire: array, label: kind, members: []*node{items}}
		return n.nest(value.List, []string{"item"}, n.members), nil
	case "map":
		values, err := p.parse(d["values"], namespace, depth+1)
		if err != nil {
			return nil, err
		}
		n := &node{wire: mapping, label: kind, members: []*node{values}}
		return n.nest(value.Map, []string{"key", "value"}, []*node{primitive("string"), values}), nil
	default:
		if n := primitive(kind); n != nil {
			return n.annotate(d), nil
		}
		return p.parse(d["type"], namespace, depth+1)
	}
}

func primitive(name string) *node {
	n := &node{label: name}
	switch name {
	case "null":
	case "boolean":
		n.wire, n.typ = boolean, value.Type{Kind: value.Bool}
	case "int":
		n.wire, n.typ = varint32, value.Type{Kind: value.Int, Bits: 32}
	case "long":
		n.wire, n.typ = varint64, value.Type{Kind: value.Int, Bits: 64}
	case "float":
		n.wire, n.typ = float32Bits, value.Type{Kind: value.Float, Bits: 32}
	case "double":
		n.wire, n.typ = float64Bits, value.Type{Kind: value.Float, Bits: 64}
	case "bytes":
		n.wire, n.typ = sized, value.Type{Kind: value.Binary}
	case "string":
		n.wire, n.typ, n.meaning = sized, value.Type{Kind: value.Text}, utf8Text
	default:
		return nil
	}
	return n
}

// nest gives a node its nested type. Named types that use each other can spell out a
// type of any size, so a huge one declares no fields; values name their own types anyway.
func (n *node) nest(kind value.Kind, names []string, members []*node) *node {
	n.typ = value.Type{Kind: kind}
	for i, member := range members {
		n.typ.Fields = append(n.typ.Fields, value.Field{Name: names[i], Type: member.typ})
		n.parts += 1 + member.parts
	}
	if n.parts > value.MaxColumns {
		n.typ.Fields, n.parts = nil, 0
	}
	return n
}

func (p *schemaParser) parseNamed(d definition, kind, namespace string, depth int) (*node, error) {
	name := d.text("name")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	} else if bytes.HasPrefix(d["namespace"], []byte(`"`)) {
		namespace = d.text("namespace")
	}
	n := &node{label: name}
	p.named[namespace+"."+name] = n
	switch kind {
	case "enum":
		n.wire, n.typ = enum, value.Type{Kind: value.Text}
		if json.Unmarshal(d["symbols"], &n.names) != nil {
			return nil, fmt.Errorf("the enum %.80q has no symbols", name)
		}
		// The JSON library reads all that is not Unicode as this one character.
		if slices.ContainsFunc(n.names, func(symbol string) bool { return strings.ContainsRune(symbol, '\uFFFD') }) {
			return nil, fmt.Errorf("the enum %.80q has a symbol that is not Unicode text", name)
		}
		return n, nil
	case "fixed":
		if n.wire, n.typ, n.size = fixed, (value.Type{Kind: value.Binary}), d.number("size"); n.size < 0 {
			return nil, fmt.Errorf("the fixed %.80q has no size", name)
		}
		return n.annotate(d), nil
	}
	var fields []definition
	if json.Unmarshal(d["fields"], &fields) != nil {
		return nil, fmt.Errorf("the record %.80q has no fields", name)
	}
	n.wire, n.typ = record, value.Type{Kind: value.Struct} // as a field that refers back to it sees it
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		member, err := p.parse(field["type"], namespace, depth+1)
		if err != nil {
			return nil, err
		}
		fieldName := field.text("name")
		if field[originalName] != nil {
			fieldName = field.text(originalName)
		}
		if seen[fieldName] || field["name"] == nil {
			return nil, fmt.Errorf("a field of the record %.80q has no name of its own", name)
		}
		seen[fieldName], n.names, n.members = true, append(n.names, fieldName), append(n.members, member)
	}
	return n.nest(value.Struct, n.names, n.members), nil
}

// parseUnion reads a union of one type and null as that type, and int with long or float
// with double as the wider. Any other is a struct with one field, named for the branch, so
// that 1 and "1" stay apart.
func (p *schemaParser) parseUnion(raw json.RawMessage, namespace string, depth int) (*node, error) {
	var branches []json.RawMessage
	if err := json.Unmarshal(raw, &branches); err != nil {
		return nil, err
	}
	n := &node{wire: optional}
	var labels []string
	var others []*node
	for _, branch := range branches {
		member, err := p.parse(branch, namespace, depth+1)
		if err != nil {
			return nil, err
		}
		if member.wire >= optional {
			return nil, errors.New("a union holds a union")
		}
		label := member.label
		if slices.Contains(n.names, label) { // Two namespaces have the name.
			label = fmt.Sprintf("%s_%d", label, len(n.names))
		}
		if n.names, n.members = append(n.names, label), append(n.members, member); member.wire != null {
			labels, others = append(labels, label), append(others, member)
		}
	}
	switch {
	case len(others) == 0:
	case len(others) == 1:
		n.typ, n.parts = others[0].typ, others[0].parts
	case len(others) == 2 && others[0].typ.Kind == others[1].typ.Kind && others[0].typ.Bits > 0:
		n.typ = value.Type{Kind: others[0].typ.Kind, Bits: 64}
		for _, narrow := range others {
			narrow.typ = n.typ
		}
	default:
		n.wire = union
		n.nest(value.Struct, labels, others)
	}
	return n, nil
}
