//go:build full

package snowflake

import (
	"bytes"
	"slices"
)

// objectSorter puts the members of every JSON object in the order of their names, and changes nothing else.
// Snowflake promises no order, so equal objects could else differ as text. Package json cannot
// do this, since a VARIANT may hold the words undefined, NaN and Infinity.
type objectSorter struct {
	// open has the objects and arrays that have begun and not ended, and members has their members so far.
	open    []container
	members []member
	moved   []byte
}

type container struct {
	isObject bool
	// first is the place of its first member, and awaitsName says that the next string starts another.
	first      int
	awaitsName bool
}

// member is a span of the text, from the quote before its name.
type member struct{ start, nameEnd, end int }

func (s *objectSorter) sort(text []byte) {
	if len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return
	}
	s.open, s.members = append(s.open[:0], container{isObject: text[0] == '{', awaitsName: text[0] == '{'}), s.members[:0]
	for at := 1; at < len(text) && len(s.open) > 0; at++ {
		inner := &s.open[len(s.open)-1]
		switch c := text[at]; c {
		case '"':
			start := at
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
			if inner.awaitsName {
				s.members, inner.awaitsName = append(s.members, member{start: start, nameEnd: at}), false
			}
		case '{', '[':
			s.open = append(s.open, container{isObject: c == '{', awaitsName: c == '{', first: len(s.members)})
		case ',', '}', ']':
			if inner.isObject && !inner.awaitsName {
				s.members[len(s.members)-1].end, inner.awaitsName = len(bytes.TrimRight(text[:at], " \n")), true
			}
			if c != ',' {
				s.reorder(text, s.members[inner.first:])
				s.members, s.open = s.members[:inner.first], s.open[:len(s.open)-1]
			}
		}
	}
}

// reorder sorts the members of one object in place. What stands between two of them stays where it is.
func (s *objectSorter) reorder(text []byte, members []member) {
	byName := func(a, b member) int { return bytes.Compare(text[a.start:a.nameEnd], text[b.start:b.nameEnd]) }
	if slices.IsSortedFunc(members, byName) {
		return
	}
	s.moved = s.moved[:0]
	for i, m := range slices.SortedStableFunc(slices.Values(members), byName) {
		if i > 0 {
			s.moved = append(s.moved, text[members[i-1].end:members[i].start]...)
		}
		s.moved = append(s.moved, text[m.start:m.end]...)
	}
	copy(text[members[0].start:], s.moved)
}
