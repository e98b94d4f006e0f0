package dialect

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/rangetable"

	"github.com/rowdiff/rowdiff/stages/pattern"
)

// lowercaseRules is what a local run's lowercasing does, found by asking it.
type lowercaseRules struct {
	// capitals become smalls, one for one. Σ and İ are not among them.
	capitals, smalls string
	// sigmas settle each ABC that stands for a Σ. The first takes BC away where the word goes
	// on. The second turns AB into ς where a word comes before. A and C are letters for the
	// neighbours to find, since an engine without look-around uses up what it looks at.
	sigmas [2]*pattern.Replacement
}

// mostIgnored is how many marks and apostrophes x/text looks past for a letter after a Σ.
const mostIgnored = 30

var localCasing = sync.OnceValues(func() (c lowercaseRules, err error) {
	lower := cases.Lower(language.Und)
	var capitals, smalls, before, after, ignored strings.Builder
	candidates := rangetable.Merge(unicode.Lu, unicode.Ll, unicode.Lt, unicode.Lm, unicode.Other_Lowercase, unicode.Other_Uppercase,
		unicode.M, unicode.Cf, unicode.Sk, unicode.P)
	rangetable.Visit(candidates, func(r rune) {
		letter, member := string(r), fmt.Sprintf(`\x{%X}`, r)
		if small := lower.String(letter); small != letter && r != 'Σ' && r != 'İ' {
			capitals.WriteString(letter)
			smalls.WriteString(small)
		}
		if strings.HasSuffix(lower.String(letter+"Σ"), "ς") {
			before.WriteString(member)
		}
		if strings.HasPrefix(lower.String("aΣ"+letter), "aσ") {
			after.WriteString(member)
		} else if strings.HasPrefix(lower.String("aΣ"+letter+"a"), "aσ") {
			ignored.WriteString(member)
		}
	})
	c.capitals, c.smalls = capitals.String(), smalls.String()
	for i, step := range [][2]string{
		{fmt.Sprintf("BC([%s]{0,%d}[%s])", &ignored, mostIgnored, &after), "${1}"},
		{fmt.Sprintf("([%s][%s]*)AB", &before, &ignored), "${1}ς"},
	} {
		p, err := pattern.Compile(step[0])
		if err != nil {
			return c, err
		}
		c.sigmas[i] = p.Replace(step[1])
	}
	return c, nil
})

// lowercase uses the engine's own function on named text that it is sure to get right. Other
// text goes through our own tables, so that neither a locale nor a version of Unicode matters.
func (d *Dialect) lowercase(text string) (string, error) {
	c, err := localCasing()
	if err != nil {
		return "", err
	}
	literal := d.syntax.literal
	// Once the capitals are gone, A, B and C are free to use.
	exact := fill("REPLACE(REPLACE(TRANSLATE($1,\n      $2,\n      $3),\n      'İ', $4), 'Σ', 'ABC')", text, literal(c.capitals), literal(c.smalls), literal("i\u0307"))
	for _, sigma := range c.sigmas {
		if exact, err = d.replaceOne(exact+"\n      ", sigma); err != nil {
			return "", err
		}
	}
	plain := fill(d.text.isASCII, text)
	if d.text.lowerKnows != "" {
		plain += " OR " + d.matches(text, "["+d.text.lowerKnows+"]*")
	}
	return fill("CASE WHEN $1 IS NULL OR $2 THEN $3\n    ELSE TRANSLATE($4, 'ABC', 'σ') END", text, plain, fill(d.text.lower, text), exact), nil
}
