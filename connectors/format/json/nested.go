package json

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

// key is a member's name, as a span of lexer.nested, and its place in the text.
type key struct{ from, to, at int }

// encode appends any value to l.nested.
func (l *lexer) encode(at, depth int) (end int, err error) {
	var v value.Value
	switch l.peek(at) {
	case '[':
		return l.encodeMembers(at, depth+1, value.List, ']')
	case '{':
		return l.encodeMembers(at, depth+1, value.Struct, '}')
	case '"':
		v.Kind = value.Text
		v.Bytes, end, err = l.text(at)
	default:
		var spelling value.Evidence
		switch spelling, end, err = l.bare(at); spelling {
		case 0:
		case value.SawBool:
			v = value.OfBool(l.data[at] == 't')
		case value.SawInteger:
			v = value.Value{Kind: value.Number, Flags: value.Whole, Bytes: l.data[at:end]}
		case value.SawFraction:
			v = value.Value{Kind: value.Number, Bytes: l.data[at:end]}
		default:
			v = value.Value{Kind: value.Text, Bytes: l.data[at:end]}
		}
	}
	l.nested = value.AppendNested(l.nested, &v)
	return end, err
}

func (l *lexer) encodeMembers(at, depth int, kind value.Kind, closer byte) (end int, err error) {
	if err := l.checkDepth(at, depth); err != nil {
		return 0, err
	}
	var mark int
	l.nested, mark = value.BeginNested(l.nested, kind)
	outerKeys := len(l.keys)
	at = skipSpace(l.data, at+1)
	for more := l.peek(at) != closer; more; {
		if kind == value.Struct {
			name, end, err := l.key(at)
			if err != nil {
				return 0, err
			}
			l.nested = value.AppendFieldName(l.nested, value.Borrow(name))
			l.keys, at = append(l.keys, key{len(l.nested) - len(name), len(l.nested), at}), end
		}
		if at, err = l.encode(at, depth); err != nil {
			return 0, err
		}
		if err := l.checkRow(at, len(l.nested)); err != nil {
			return 0, err
		}
		at = skipSpace(l.data, at)
		if more = l.peek(at) == ','; more {
			at = skipSpace(l.data, at+1)
		} else if l.peek(at) != closer {
			return 0, l.unexpected(at, "a comma or "+string(closer))
		}
	}
	l.nested = value.EndNested(l.nested, mark)
	err, l.keys = l.checkKeys(l.keys[outerKeys:]), l.keys[:outerKeys]
	return at + 1, err
}

// checkKeys refuses an object that repeats a key.
func (l *lexer) checkKeys(keys []key) error {
	name := func(k key) []byte { return l.nested[k.from:k.to] }
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(bytes.Compare(name(a), name(b)), a.at-b.at) })
	for i := 1; i < len(keys); i++ {
		if bytes.Equal(name(keys[i-1]), name(keys[i])) {
			return repeatedKey(l.place(keys[i].at), name(keys[i]))
		}
	}
	return nil
}
