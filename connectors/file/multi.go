package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// multi is the table in the files of a folder or a pattern. Only one is open at a time,
// so each is opened once for its columns and again for every read.
type multi struct {
	*search
	name string
	spec *Spec
	env  *connectors.Env

	fields  []value.Field
	formats []string
	partial bool
	mayGrow bool
}

func openMulti(ctx context.Context, at *target, spec *Spec, env *connectors.Env) (*multi, error) {
	t := &multi{name: at.volume.name(at.path), spec: spec, env: env}
	var err error
	if at.source != nil { // One file, named for the sake of its partitions.
		_ = at.source.Close() // It was only read.
		t.search = &search{volume: at.volume, parts: []part{{path: at.path}}}
	} else if t.search, err = find(ctx, at.volume, at.path); err != nil {
		return nil, err
	}
	if err = t.merge(ctx, false); errors.Is(err, errUnsettled) {
		err = t.merge(ctx, true)
	}
	return t, err
}

func (t *multi) Survey(ctx context.Context) error { return t.merge(ctx, true) }

func (t *multi) Close() error { return nil }

func (t *multi) Read(ctx context.Context, req *connectors.Request, emit connectors.Emit) error {
	var total, done, rows int64
	for i := range t.parts {
		total += t.parts[i].size
	}
	counted := func(b *stream.Batch) error {
		b.First, rows = rows, rows+int64(b.Rows)
		return emit(b)
	}
	for i := range t.parts {
		p, inner, before := &t.parts[i], *req, float64(done)
		inner.Progress = func(fraction float64) {
			if req.Progress != nil {
				req.Progress((before + fraction*float64(p.size)) / float64(max(1, total)))
			}
		}
		err := t.visit(ctx, p, false, func(o *openPart) error { return t.readPart(ctx, o, &inner, counted) })
		if err != nil && (!p.empty || !errors.Is(err, errEmpty)) {
			return err
		}
		inner.Progress(1)
		done += p.size
	}
	return nil
}

func (t *multi) readPart(ctx context.Context, o *openPart, req *connectors.Request, emit connectors.Emit) error {
	places, ok := placesOf(t.fields, o.fields)
	if !ok { // A column may first appear late in the file.
		if err := t.describe(ctx, o, true); err != nil {
			return err
		}
		if places, ok = placesOf(t.fields, o.fields); !ok {
			return changed(o.input.Name())
		}
	}
	for c, at := range places {
		if f := &o.fields[at]; !sameType(&t.fields[c], f) && !declaredNull(f) && !slices.Contains(o.part.blank, f.Name) {
			return changed(o.input.Name())
		}
	}
	if err := t.read(ctx, o, places, req, emit); err != nil {
		return err
	}
	info := o.Info()
	o.part.notes, o.part.warnings = info.Notes, info.Warnings
	for c, at := range places {
		if at < len(o.fields)-len(o.texts) && t.fields[c].Untyped {
			t.fields[c].Seen |= info.Fields[at].Seen
		}
	}
	return nil
}

func (t *multi) Info() connectors.Info {
	info := connectors.Info{Name: t.name, Format: strings.Join(t.formats, " and "), Fields: slices.Clone(t.fields), Partial: t.partial, MayGrow: t.mayGrow}
	var empty, likeData []string
	for i := range t.parts {
		if t.parts[i].empty {
			empty = append(empty, t.parts[i].path)
		}
	}
	for _, hidden := range t.hidden {
		if suffix := suffixOf(hidden); path.Base(hidden)[0] == '_' && suffix != "" && suffix == suffixOf(t.parts[0].path) {
			likeData = append(likeData, hidden)
		}
	}
	files := len(t.parts) - len(empty)
	info.Notes = append([]string{stream.Count(int64(files), "file")}, t.gather(files, func(p *part) []string { return p.notes })...)
	info.Warnings = t.gather(files, func(p *part) []string { return p.warnings })
	if len(t.hidden) > 0 {
		info.Notes = append(info.Notes, stream.Count(int64(len(t.hidden)), "hidden or marker name")+" skipped")
	}
	if len(empty) > 0 {
		info.Warnings = append(info.Warnings, "has nothing in "+t.some(empty))
	}
	if len(likeData) > 0 {
		info.Warnings = append(info.Warnings, fmt.Sprintf("was read without %s, since a name that starts with _ is taken for a marker", t.some(likeData)))
	}
	return info
}

// some names the first of some files, and counts the rest.
func (t *multi) some(paths []string) string {
	name := paths[0][len(t.base):]
	if len(paths) > 1 {
		name += " and " + stream.Count(int64(len(paths)-1), "other file")
	}
	return name
}

// gather joins the phrases of all the files, and says which files each is true of.
func (t *multi) gather(files int, of func(*part) []string) []string {
	const most = 8
	var phrases []string
	paths := make(map[string][]string)
	for i := range t.parts {
		for _, phrase := range of(&t.parts[i]) {
			if paths[phrase] == nil {
				phrases = append(phrases, phrase)
			}
			paths[phrase] = append(paths[phrase], t.parts[i].path)
		}
	}
	var rest []string
	for i, phrase := range phrases {
		switch {
		case i >= most:
			rest = append(rest, paths[phrase]...)
		case len(paths[phrase]) < files:
			phrases[i] += " (in " + t.some(paths[phrase]) + ")"
		case files > 1:
			phrases[i] += " (in each file)"
		}
	}
	if len(rest) == 0 {
		return phrases
	}
	slices.Sort(rest)
	return append(phrases[:most], "has more of the like in "+t.some(slices.Compact(rest)))
}
