// Package regex rewrites a replacement for another engine's regular expressions, so that it
// gives the same text. It is internal to rowdiff.
//
// Every class is spelled out, so nothing rests on an engine's locale, flags or version of Unicode.
// Ours takes the first match in order of preference, and a POSIX engine the longest. For those
// a few forms of a pattern are tried, and one is used only if its automaton is shown to agree with ours.
package regex

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stages/pattern"
)

// Flavor is a kind of regular expressions.
type Flavor int

// The flavors.
const (
	RE2 Flavor = iota
	Java
	// ARE is Postgres's.
	ARE
	// ERE is Snowflake's, in which a dot must be set to match a line break.
	ERE
)

func (f Flavor) posix() bool      { return f == ARE || f == ERE }
func (f Flavor) lookAround() bool { return f == Java || f == ARE }

// Call is the arguments of an engine's function that replaces matches.
type Call struct {
	Pattern, Template string
	// Once says that only the first match is to be replaced. Only a POSIX flavor asks for it.
	Once bool
	// Lines says that ^ and $ must be set to match at each line. Only ERE asks for it.
	Lines bool
}

// mostGroups is the highest group that a template can name, except in Java.
const mostGroups = 9

var (
	errBoundary   = errors.New(`its \b and \B know only ASCII, and it has no look-around to spell ours with`)
	errAnchors    = errors.New("it cannot have anchors of both lines and the whole text in one pattern")
	errGroups     = errors.New("a replacement there can use only 9 groups")
	errEmptyLoop  = errors.New("it handles a repeated part that can match empty text differently")
	errEmptyMatch = errors.New("it may also replace an empty match that touches the match before it")
	errLongest    = errors.New("it prefers the longest match, and could choose another match or other groups")
	errLastRound  = errors.New("it clears a group that does not match in the last repetition")
	errCount      = errors.New("it cannot repeat a group more than 255 times")
)

// Translate returns the call that does a replacement. An error completes "it cannot be done there, since".
func (f Flavor) Translate(r *pattern.Replacement) (Call, error) {
	var groups []int
	addsText, usesAll := false, false
	for text, group := range r.Pieces() {
		addsText, usesAll = addsText || text != "", usesAll || group == 0
		if group > 0 && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	tree := reduce(r.Pattern.Tree(), groups)
	if err := f.check(tree, groups); err != nil {
		return Call{}, err
	}
	chosen, err := f.choose(r.Pattern.Tree(), tree, groups)
	if err != nil {
		return Call{}, err
	}
	if f == ERE && usesAll {
		chosen.tree = node(syntax.OpCapture, chosen.tree)
	}
	w := writer{flavor: f, numbers: map[int]int{}}
	call := Call{Pattern: w.pattern(chosen), Lines: f == ERE && has(tree, syntax.OpBeginLine, syntax.OpEndLine)}
	if f != Java && slices.ContainsFunc(groups, func(g int) bool { return w.numbers[g] > mostGroups }) {
		return Call{}, errGroups
	}
	call.Template = w.template(r)
	return call, f.mendEmptyMatches(&call, tree, addsText)
}

// check refuses what a flavor has no way to write.
func (f Flavor) check(tree *syntax.Regexp, groups []int) error {
	switch {
	case !f.lookAround() && has(tree, syntax.OpWordBoundary, syntax.OpNoWordBoundary):
		return errBoundary
	case f == ERE && has(tree, syntax.OpBeginLine, syntax.OpEndLine) && has(tree, syntax.OpBeginText, syntax.OpEndText):
		return errAnchors
	case f != Java && len(groups) > mostGroups:
		return errGroups
	case f.posix() && contains(tree, func(re *syntax.Regexp) bool { return loops(re) && mayLeaveOut(re.Sub[0]) }):
		return errLastRound
	case f.posix() && contains(tree, func(re *syntax.Regexp) bool { return tooMany(re) && re.Sub[0].Op != syntax.OpCharClass }):
		return errCount
	}
	return nil
}

// form is a pattern, and how the engine is to choose among its matches at one place.
type form struct {
	tree   *syntax.Regexp
	prefer preference
}

// choose returns the plainest form that is sure to find what the original does.
func (f Flavor) choose(original, tree *syntax.Regexp, groups []int) (form, error) {
	// Engines stop such a loop at different points.
	emptyLoop := contains(tree, func(re *syntax.Regexp) bool { return loops(re) && mayBeEmpty(re.Sub[0]) })
	prefer, problem := longest, errLongest
	if !f.posix() {
		if prefer, problem = first, errEmptyLoop; !emptyLoop {
			return form{tree, first}, nil
		}
	}
	if emptyLoop && groups != nil {
		return form{}, errEmptyLoop
	}
	ours := newMachine(original, first, groups)
	agrees := func(other form, groupsAgree bool) bool {
		both := newPair(ours, newMachine(other.tree, other.prefer, groups))
		if !both.sameMatches() || groups != nil && !groupsAgree && !both.sameGroups() {
			return false
		}
		// Snowflake's manual does not promise the longest match, so either choice must do.
		return f != ERE || newPair(ours, newMachine(other.tree, first, nil)).sameMatches()
	}
	if f.posix() {
		straight := isStraight(tree)
		if plain := (form{greedy(tree, false), longest}); agrees(plain, straight && !contains(tree, isLazy)) {
			return plain, nil
		}
		if narrowed := (form{greedy(tree, true), longest}); agrees(narrowed, false) {
			return narrowed, nil
		}
		for _, lazy := range []form{{tree, shortest}, {tree, longest}} {
			if f == ARE && agrees(lazy, straight) {
				return lazy, nil
			}
		}
	}
	if groups == nil {
		if spelled := (form{ours.spell(), prefer}); spelled.tree != nil && agrees(spelled, true) {
			return spelled, nil
		}
	}
	return form{}, problem
}

// mendEmptyMatches keeps an engine from the empty matches that ours skips: one that touches the
// match before it, and in Java one between the halves of a character.
func (f Flavor) mendEmptyMatches(call *Call, tree *syntax.Regexp, addsText bool) error {
	atStart := edge(tree, false, func(re *syntax.Regexp) bool { return re.Op == syntax.OpBeginText })
	atEnd := edge(tree, true, func(re *syntax.Regexp) bool { return re.Op == syntax.OpEndText })
	touches := addsText && mayBeEmpty(tree) && has(tree, syntax.OpCharClass) && !atStart
	switch {
	case f == Java:
		if touches {
			call.Pattern = `(?>` + call.Pattern + `)(?!\G(?!^))`
		}
		if !atStart && (mayBeEmpty(tree) || contains(tree, splitsCharacters)) {
			call.Pattern = `(?![\x{DC00}-\x{DFFF}])(?:` + call.Pattern + `)`
		}
	case f == RE2:
	case atStart || atEnd:
		call.Once = true
	case touches:
		for tree.Op == syntax.OpCapture {
			tree = tree.Sub[0]
		}
		if f != ARE || !isRun(tree) || tree.Max >= 0 || isLazy(tree) {
			return errEmptyMatch
		}
		call.Pattern = "(?<!" + f.class(tree.Sub[0].Rune) + ")" + call.Pattern
	}
	return nil
}

// splitsCharacters reports whether a class takes half of a character that it does not take whole.
func splitsCharacters(re *syntax.Regexp) bool {
	return re.Op == syntax.OpCharClass && set(re.Rune).has(0xDC00) && !set(re.Rune).covers(set{0x10000, lastRune})
}

func (w *writer) template(r *pattern.Replacement) string {
	var out strings.Builder
	mark, escapes, afterGroup := `\`, strings.NewReplacer(`\`, `\\`), false
	if w.flavor == Java {
		mark, escapes = "$", strings.NewReplacer(`\`, `\\`, "$", `\$`)
	}
	for text, group := range r.Pieces() {
		if text != "" {
			if w.flavor == Java && afterGroup && text[0] >= '0' && text[0] <= '9' {
				out.WriteByte('\\')
			}
			afterGroup = false
			out.WriteString(escapes.Replace(text))
		}
		// A group that was repeated zero times has no number.
		switch number, written := w.numbers[group]; {
		case group == 0 && w.flavor == ARE:
			out.WriteString(`\&`)
		case written || group == 0:
			afterGroup = true
			out.WriteString(mark + strconv.Itoa(number))
		}
	}
	return out.String()
}
