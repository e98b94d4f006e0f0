package results

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/untyped"
	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// BaselineFile is the form of a baseline, which is read an entry at a time.
type BaselineFile struct {
	// PrimaryKeys names the members of every key.
	PrimaryKeys []string `json:"primary_keys"`
	// Added and Removed hold the keys of the accepted rows that only the target, or only the source, has.
	Added   []Key `json:"added,omitempty"`
	Removed []Key `json:"removed,omitempty"`
	// Changed holds the accepted differences in rows that both sides have.
	Changed []ChangedEntry `json:"changed,omitempty"`
}

// Key maps each key column to its value.
type Key map[string]json.RawMessage

// ChangedEntry accepts the differences in some columns of one row.
type ChangedEntry struct {
	Key     Key      `json:"key"`
	Columns []string `json:"columns"`
}

type loader struct {
	*Baseline
	path    string
	env     *connectors.Env
	decoder *json.Decoder
	names   []string
	columns map[string]int
	// where names the entry being read.
	where string
}

// LoadBaseline reads a baseline for a plan.
func LoadBaseline(ctx context.Context, path string, p *plan.Plan, env *connectors.Env) (*Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, &stream.ConfigError{Place: path, Cause: fmt.Sprintf("cannot read the baseline: %v", stream.Bare(err)), Fix: "check the path, or create it with --save-baseline"}
	}
	defer file.Close()
	b := &Baseline{plan: p, layout: newLayout(p, false), pool: env.Pool, entries: map[string]*entry{}}
	l := &loader{Baseline: b, path: path, env: env, decoder: json.NewDecoder(untyped.NewDecoder(file, "")), columns: map[string]int{}}
	l.decoder.DisallowUnknownFields()
	l.names = slices.Sorted(slices.Values(columnNames(b.layout.identity(p, join.Removed))))
	for i := p.Keys; i < len(p.Columns); i++ {
		l.columns[p.Columns[i].Name] = i
	}
	if err = l.read(ctx); err == nil {
		return b, nil
	}
	b.Close()
	var config *stream.ConfigError
	var connector *stream.ConnectorError
	if ctx.Err() != nil || errors.As(err, &config) || errors.As(err, &connector) {
		return nil, err
	}
	return nil, &stream.ConfigError{Place: path, Cause: fmt.Sprintf("is not a valid baseline%s: %v", l.where, err), Fix: "correct it, or write it again with --save-baseline"}
}

func (l *loader) expect(delimiter json.Delim) error {
	token, err := l.decoder.Token()
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err == nil && token != delimiter {
		return fmt.Errorf("expected %v", delimiter)
	}
	return err
}

func (l *loader) read(ctx context.Context) error {
	err, named := l.expect('{'), false
	for err == nil && l.decoder.More() {
		var member json.Token
		if member, err = l.decoder.Token(); err != nil {
			break
		}
		switch member {
		case "primary_keys":
			var names []string
			if err, named = l.decoder.Decode(&names), true; err == nil {
				err = l.checkNames(names)
			}
		case "added":
			err = l.readList(ctx, join.Added)
		case "removed":
			err = l.readList(ctx, join.Removed)
		case "changed":
			err = l.readList(ctx, join.Changed)
		default:
			err = fmt.Errorf("it has the unknown member %q", member)
		}
	}
	if err == nil {
		err = l.expect('}')
	}
	if err != nil {
		return err
	}
	if _, err := l.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows its end")
	}
	if !named {
		return errors.New("it has no primary_keys")
	}
	return nil
}

func (l *loader) checkNames(names []string) error {
	if slices.Equal(slices.Sorted(slices.Values(names)), l.names) {
		return nil
	}
	return &stream.ConfigError{
		Place: l.path,
		Cause: fmt.Sprintf("the baseline%s is for the primary_keys [%s], but this run pairs rows by [%s]", l.where, stream.QuoteNames(names), stream.QuoteNames(l.names)),
		Fix:   "use the baseline that was saved for this comparison, or save a new one",
	}
}

func (l *loader) readList(ctx context.Context, change join.Change) error {
	err := l.expect('[')
	for n := 1; err == nil && l.decoder.More(); n++ {
		l.where = fmt.Sprintf(" at entry %d of %q", n, change)
		var read ChangedEntry
		if change == join.Changed {
			err = l.decoder.Decode(&read)
		} else {
			err = l.decoder.Decode(&read.Key)
		}
		if err == nil {
			err = errors.Join(context.Cause(ctx), l.add(change, &read))
		}
	}
	if err != nil {
		return err
	}
	l.where = ""
	return l.expect(']')
}

func (l *loader) add(change join.Change, read *ChangedEntry) error {
	if err := l.checkNames(slices.Collect(maps.Keys(read.Key))); err != nil {
		return err
	}
	key := []byte{byte(change)}
	for i, c := range l.layout.identity(l.plan, change) {
		kind := value.Int
		if l.plan.PairBy != plan.ByPosition {
			kind = l.plan.Columns[i].Sides[change.Side()].Type.Kind
		}
		v := keyValue(read.Key[c.name], kind)
		key = appendCanonical(key, &v)
	}
	e := l.entries[string(key)]
	if e == nil {
		e = &entry{}
		l.entries[string(key)] = e
	}
	e.copies++
	for _, name := range read.Columns {
		if column, compared := l.columns[name]; compared {
			e.columns = append(e.columns, column)
		}
	}
	const overhead = 112 // of the entry and its slot in the map
	size := int64(overhead + len(key) + 8*len(read.Columns))
	l.charged += size
	l.pool.Charge(size)
	return l.env.Budget.CheckReader(l.path, "the baseline"+l.where, l.charged)
}

// keyValue reads one member of a key for a column of some kind. One that the column
// cannot hold, as after a change of its type, is text that no row will have.
func keyValue(raw json.RawMessage, kind value.Kind) value.Value {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		var compact bytes.Buffer
		_ = json.Compact(&compact, raw) // The decoder has checked it.
		text = compact.String()
	}
	v := value.Value{Kind: value.Text, Bytes: []byte(text)}
	switch {
	case string(raw) == "null":
		return value.Value{}
	case kind.Numeric() && value.ClassifyNumber(v.Bytes) != 0:
		if v.Kind = value.Number; kind == value.Float {
			return value.OfFloat(v.Float64())
		}
	case kind == value.Timestamp:
		if seconds, nanos, e := value.ParseISO(v.Bytes); e != 0 {
			return value.Value{Kind: kind, Unit: value.Nano, Int: seconds, Aux: nanos}
		}
		v.Bytes = trimTimestamp(v.Bytes) // Its year has more than four digits.
	}
	return v
}
