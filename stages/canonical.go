package stages

import (
	"bytes"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

// entry is a struct's field or a map's entry.
type entry struct {
	key, member value.Value
	order       []byte
}

// sortedEntries lists entries by the text of their keys, so that a JSON object
// lines up with a map whose keys are numbers.
func sortedEntries(v *value.Value, skipNulls bool) []entry {
	var entries []entry
	for key, member := range v.Entries() {
		if member.Kind != value.Null || !skipNulls {
			entries = append(entries, entry{key, member, value.AppendText(nil, &key)})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(a.order, b.order) })
	return entries
}

// AppendCanonical appends a nested value in one encoding for all the ways that the
// same content can be stored, for use in a key.
func AppendCanonical(dst []byte, v *value.Value) []byte {
	if v.Kind.Nested() {
		dst, mark := value.BeginNested(dst, v.Kind)
		if v.Kind == value.List {
			for element := range v.Elements() {
				dst = AppendCanonical(dst, &element)
			}
		} else {
			for _, e := range sortedEntries(v, v.Kind == value.Struct) {
				dst = AppendCanonical(AppendCanonical(dst, &e.key), &e.member)
			}
		}
		return value.EndNested(dst, mark)
	}
	leaf := value.Value{Kind: v.Kind, Unit: value.Nano, Int: v.Int, Aux: v.Aux, Bytes: v.Bytes}
	if v.Kind.Numeric() {
		x, finite := v.Exact()
		if f := v.Float64(); !finite && !math.IsNaN(f) && !math.IsInf(f, 0) {
			x, finite = value.Shortest(f), true
			if f == math.Trunc(f) {
				x = value.Integral(f)
			}
		}
		leaf = value.Value{Kind: value.Number, Bytes: value.AppendPlain(nil, x, 0)}
		if !finite {
			leaf.Bytes = value.AppendText(nil, v)
		}
	}
	return value.AppendNested(dst, &leaf)
}
