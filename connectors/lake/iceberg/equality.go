//go:build full

package iceberg

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/connectors/format/parquet"
	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream/value"
)

// equalSet is the equality deletes of one partition that compare the same fields.
type equalSet struct {
	ids []int
	// columns has a narrowed column for each id.
	columns []lake.Field
	// latest gives the sequence number of the last delete of each key, and last the highest of those.
	latest map[string]int64
	last   int64
}

// perKey is about what a key takes in a map beside its bytes.
const perKey = 56

func (d *deletes) setFor(e *entry) (*equalSet, error) {
	ids := slices.Sorted(slices.Values(e.listed.EqualityFieldIDs()))
	if len(ids) == 0 {
		return nil, errors.New("it is listed without the fields that it deletes rows by")
	}
	if set := first(d.equal[e.partition], func(set *equalSet) bool { return slices.Equal(set.ids, ids) }); set != nil {
		return *set, nil
	}
	set := &equalSet{ids: ids, latest: make(map[string]int64)}
	for _, id := range ids {
		column, err := d.column(int32(id))
		if err != nil {
			return nil, err
		}
		leaf := &column
		for leaf.ID != int32(id) {
			leaf = &leaf.Parts[0]
		}
		if leaf.Type.Kind.Nested() {
			return nil, unsupported(fmt.Sprintf("deletes rows by the nested field %q as a whole", leaf.Name))
		}
		set.columns = append(set.columns, column)
	}
	d.equal[e.partition] = append(d.equal[e.partition], set)
	return set, d.hold(int64(perDataFile * (1 + len(ids))))
}

func (d *deletes) addEqual(ctx context.Context, e *entry) error {
	set, err := d.setFor(e)
	if err != nil {
		return err
	}
	if err := d.checkFields(ctx, e.Path, set.ids); err != nil {
		return err
	}
	set.last = max(set.last, e.sequence)
	var key []byte
	return d.store.ReadRows(ctx, &lake.Schema{Fields: set.columns, ByID: true}, &e.File, func(row []value.Value) error {
		key = set.appendKey(key[:0], row)
		sequence, known := set.latest[string(key)]
		set.latest[string(key)] = max(sequence, e.sequence)
		if known {
			return nil
		}
		return d.hold(perKey + int64(len(key)))
	})
}

// checkFields refuses a delete file that lacks one of its fields, which would be read as NULL.
func (d *deletes) checkFields(ctx context.Context, path string, ids []int) error {
	in, err := d.openListed(ctx, path)
	if err != nil {
		return err
	}
	defer in.Close()
	file, err := parquet.OpenFile(ctx, in, d.env)
	if err != nil {
		return err
	}
	defer file.Close()
	columns := file.Columns()
	for _, id := range ids {
		if !hasField(columns, int32(id)) {
			return fmt.Errorf("it lacks the field with id %d, which it deletes rows by", id)
		}
	}
	return nil
}

func hasField(columns []parquet.Column, id int32) bool {
	return slices.ContainsFunc(columns, func(c parquet.Column) bool { return c.ID == id || hasField(c.Parts, id) })
}

// appendKey appends bytes that are equal for equal values of the set's columns. NULL equals
// NULL and NaN equals NaN. A member of a NULL struct is NULL.
func (set *equalSet) appendKey(key []byte, row []value.Value) []byte {
	for i := range set.columns {
		f, v := &set.columns[i], row[i]
		for v.Kind == value.Struct {
			_, member := value.NextNested(v.Bytes)
			v, _ = value.NextNested(member)
			f = &f.Parts[0]
		}
		key = append(key, byte(v.Kind))
		switch {
		case v.Kind == value.Null:
			continue
		case v.Kind == value.Float && math.IsNaN(v.Float64()):
			v = value.OfFloat(math.NaN())
		case f.Type.Width() == 0:
			key = binary.AppendUvarint(key, uint64(len(v.Bytes)))
		}
		key = value.AppendCell(key, &f.Type, &v)
	}
	return key
}

// equalFilter returns the Fields and Drop of a data file, which are nil if no set is newer than it.
func (d *deletes) equalFilter(e *entry) (fields []lake.Field, drop func([]value.Value) bool) {
	sets := slices.Clone(d.equal[""])
	if e.partition != "" {
		sets = append(sets, d.equal[e.partition]...)
	}
	if sets = slices.DeleteFunc(sets, func(set *equalSet) bool { return set.last <= e.sequence }); len(sets) == 0 {
		return nil, nil
	}
	for _, set := range sets {
		fields = append(fields, set.columns...)
	}
	var key []byte
	return fields, func(row []value.Value) bool {
		for _, set := range sets {
			if key = set.appendKey(key[:0], row); set.latest[string(key)] > e.sequence {
				return true
			}
			row = row[len(set.columns):]
		}
		return false
	}
}
