package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// errUnsettled says that two files seem to differ in their columns, going by first rows only.
var errUnsettled = errors.New("the columns are not settled")

// merge opens each file in turn and makes one list of columns of theirs. With whole
// set, it reads them through.
func (t *multi) merge(ctx context.Context, whole bool) error {
	t.fields, t.formats, t.partial, t.mayGrow = nil, nil, false, false
	var first string
	var empty error
	for i := range t.parts {
		p := &t.parts[i]
		var fields []value.Field
		p.blank = nil
		err := t.visit(ctx, p, whole, func(o *openPart) error {
			info := o.Info()
			fields, p.notes, p.warnings = o.fields, info.Notes, info.Warnings
			t.partial, t.mayGrow = t.partial || info.Partial, t.mayGrow || info.MayGrow
			if !slices.Contains(t.formats, info.Format) {
				t.formats = append(t.formats, info.Format)
			}
			return nil
		})
		// Writers leave a text file with no bytes for a part with no rows. In any other format that is damage.
		name := t.volume.name(p.path)
		if p.empty = errors.Is(err, errEmpty) && len(choose(t.spec.Formats, t.spec.Format, name, nil).Magic) == 0; p.empty {
			empty = err
			continue
		}
		switch {
		case err != nil:
			return err
		case first == "":
			first, t.fields = name, fields
			continue
		}
		places, ok := placesOf(t.fields, fields)
		if !ok && t.mayGrow && !whole {
			return errUnsettled
		} else if !ok {
			return otherColumns(name, first, t.fields, fields)
		}
		for c, at := range places {
			if err := t.mergeField(ctx, i, &t.fields[c], &fields[at]); err != nil {
				return err
			}
		}
	}
	if first == "" {
		return empty
	}
	return connectors.CheckColumns(t.name, len(t.fields))
}

// placesOf returns the place in a file of each of a table's columns, if they have the same ones.
func placesOf(table, file []value.Field) ([]int, bool) {
	if len(table) != len(file) {
		return nil, false
	}
	byName := make(map[string][]int, len(file))
	for i := range file {
		byName[file[i].Name] = append(byName[file[i].Name], i)
	}
	places := make([]int, len(table))
	for i := range table {
		left := byName[table[i].Name]
		if len(left) == 0 {
			return nil, false
		}
		places[i], byName[table[i].Name] = left[0], left[1:]
	}
	return places, true
}

func otherColumns(name, first string, table, file []value.Field) error {
	onlyIn := func(a, b []value.Field) (names []string) {
		for i := range a {
			if indexOf(b, a[i].Name) < 0 {
				names = append(names, a[i].Name)
			}
		}
		return names
	}
	var faults []string
	if names := onlyIn(table, file); len(names) > 0 {
		faults = append(faults, "lacks "+stream.QuoteNames(names))
	}
	if names := onlyIn(file, table); len(names) > 0 {
		faults = append(faults, "adds "+stream.QuoteNames(names))
	}
	if len(faults) == 0 {
		faults = []string{"repeats a name"}
	}
	return &stream.ConnectorError{
		Place: name, Cause: fmt.Sprintf("has other columns than %s: it %s", first, strings.Join(faults, " and ")),
		Fix: "export the files alike, or " + narrowerPattern,
	}
}

func sameType(a, b *value.Field) bool {
	return a.Untyped == b.Untyped && (a.Untyped || a.Type.Same(&b.Type) && a.Type.SameLayout(&b.Type))
}

// mergeField adds what one part says of a column to what those before it said. Writers
// give a column of NULLs any type they like, so such a column has no say.
func (t *multi) mergeField(ctx context.Context, part int, have, next *value.Field) error {
	switch {
	case declaredNull(next):
		return nil
	case declaredNull(have):
		*have = *next
		return nil
	case sameType(have, next):
		have.Seen |= next.Seen
		return nil
	}
	p := &t.parts[part]
	if blank, err := t.onlyNulls(ctx, p, have.Name); err != nil || blank {
		p.blank = append(p.blank, have.Name)
		return err
	}
	for i := range t.parts[:part] {
		earlier := &t.parts[i]
		blank, err := t.onlyNulls(ctx, earlier, have.Name)
		if err != nil {
			return err
		}
		if !blank {
			return &stream.ConnectorError{
				Place: t.volume.name(p.path), Fix: "export the files alike, or " + narrowerPattern,
				Cause: fmt.Sprintf("column %q is %s, but in %s it is %s", have.Name, typeName(next), t.volume.name(earlier.path), typeName(have)),
			}
		}
		earlier.blank = append(earlier.blank, have.Name)
	}
	*have = *next
	return nil
}

func typeName(f *value.Field) string {
	switch {
	case f.Untyped:
		return "untyped"
	case f.Type.Wide:
		return f.Type.String() + " in a wide form, such as INT96"
	}
	return f.Type.String()
}
