package pattern

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

const wordBoundaries = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary

// analyse fills in the tables that the engine works from.
func (p *Pattern) analyse() {
	insts := p.program.Inst
	p.ascii, p.branch = make([][2]uint64, len(insts)), make([]int, len(insts))
	p.anchored = p.program.StartCond()&syntax.EmptyBeginText != 0
	for pc := range insts {
		switch inst := &insts[pc]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			p.branch[pc] = p.branches
			p.branches++
		case syntax.InstEmptyWidth:
			p.boundaries = p.boundaries || syntax.EmptyOp(inst.Arg)&wordBoundaries != 0
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			for c := range rune(utf8.RuneSelf) {
				if inst.MatchRune(c) {
					p.ascii[pc][c>>6] |= 1 << (c & 63)
				}
			}
		}
	}
	p.markStarts(uint32(p.program.Start), make([]bool, len(insts)))
}

func (p *Pattern) markStarts(pc uint32, seen []bool) {
	if seen[pc] {
		return
	}
	seen[pc] = true
	switch inst := &p.program.Inst[pc]; inst.Op {
	case syntax.InstFail:
	case syntax.InstMatch:
		p.nullable = true
	case syntax.InstAlt, syntax.InstAltMatch:
		p.markStarts(inst.Arg, seen)
		fallthrough
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		p.markStarts(inst.Out, seen)
	default:
		for c := range p.starts {
			p.starts[c] = p.starts[c] || c >= utf8.RuneSelf || p.ascii[pc][c>>6]>>(c&63)&1 != 0
		}
	}
}

// engine tries a program's branches in order of preference. It never tries one
// branch twice at one place, so a search takes time in proportion to the text.
type engine struct {
	*Pattern
	text   []byte
	groups []int
	stack  []choice
	tried  []uint64 // a bit for each branch at each place from base on
	base   int
	words  []*unicode.RangeTable
}

// choice is a way on that is not yet tried or, if pc is negative, a group bound to restore.
type choice struct{ pc, at int32 }

func newEngine(p *Pattern) *engine {
	return &engine{Pattern: p, groups: make([]int, 2*len(p.names)), words: wordTables()}
}

func (e *engine) reset(text []byte, from int) {
	e.text, e.base, e.tried = text, from, e.tried[:0]
	for i := range e.groups {
		e.groups[i] = -1
	}
}

// find looks for the first match that starts at or after from, and leaves it in groups.
func (e *engine) find(text []byte, from int) bool {
	e.reset(text, from)
	if e.anchored {
		return from == 0 && e.matchAt(0)
	}
	for at := from; ; {
		for !e.nullable && at < len(text) && !e.starts[text[at]] {
			at++
		}
		if at == len(text) {
			return e.nullable && e.matchAt(at)
		}
		if e.matchAt(at) {
			return true
		}
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
}

func (e *engine) matchAt(start int) bool {
	e.stack = e.stack[:0]
	for pc, at := uint32(e.program.Start), start; ; {
		if end, ok := e.follow(pc, at); ok {
			e.groups[0], e.groups[1] = start, end
			return true
		}
		for {
			if len(e.stack) == 0 {
				return false
			}
			top := e.stack[len(e.stack)-1]
			e.stack = e.stack[:len(e.stack)-1]
			if top.pc >= 0 {
				pc, at = uint32(top.pc), int(top.at)
				break
			}
			e.groups[^top.pc] = int(top.at)
		}
	}
}

// follow runs one path to a match or a dead end, and stacks the choices it passes.
func (e *engine) follow(pc uint32, at int) (end int, matched bool) {
	for {
		inst := &e.program.Inst[pc]
		switch inst.Op {
		case syntax.InstMatch:
			return at, true
		case syntax.InstFail:
			return 0, false
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			if !e.firstTry(pc, at) {
				return 0, false
			}
			e.stack = append(e.stack, choice{int32(inst.Arg), int32(at)})
		case syntax.InstCapture:
			e.stack = append(e.stack, choice{^int32(inst.Arg), int32(e.groups[inst.Arg])})
			e.groups[inst.Arg] = at
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^e.context(at) != 0 {
				return 0, false
			}
		default:
			size := e.take(pc, at)
			if size == 0 {
				return 0, false
			}
			at += size
		}
		pc = inst.Out
	}
}

// take returns the size of the character at a place, or 0 if the instruction refuses it.
func (e *engine) take(pc uint32, at int) int {
	if at == len(e.text) {
		return 0
	}
	if c := e.text[at]; c < utf8.RuneSelf {
		return int(e.ascii[pc][c>>6] >> (c & 63) & 1)
	}
	if r, size := utf8.DecodeRune(e.text[at:]); e.program.Inst[pc].MatchRune(r) {
		return size
	}
	return 0
}

func (e *engine) firstTry(pc uint32, at int) bool {
	bit := (at-e.base)*e.branches + e.branch[pc]
	for len(e.tried) <= bit>>6 {
		e.tried = append(e.tried, 0)
	}
	word := e.tried[bit>>6]
	e.tried[bit>>6] |= 1 << (bit & 63)
	return word>>(bit&63)&1 == 0
}

// context returns the assertions that hold at a place.
func (e *engine) context(at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before, _ = utf8.DecodeLastRune(e.text[:at])
	}
	if at < len(e.text) {
		after, _ = utf8.DecodeRune(e.text[at:])
	}
	ops := syntax.EmptyOpContext(before, after)
	if !e.boundaries || before < utf8.RuneSelf && after < utf8.RuneSelf {
		return ops
	}
	if unicode.In(before, e.words...) != unicode.In(after, e.words...) {
		return ops&^wordBoundaries | syntax.EmptyWordBoundary
	}
	return ops&^wordBoundaries | syntax.EmptyNoWordBoundary
}
