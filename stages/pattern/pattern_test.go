package pattern

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func mustCompile(t *testing.T, source string) *Pattern {
	t.Helper()
	p, err := Compile(source)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return p
}

type replaceCase struct{ pattern, template, text, want string }

func replaceCases() []replaceCase {
	return []replaceCase{
		{`\d`, "#", "1٣a²", "##a²"},
		{`\D`, "#", "1٣a", "1٣#"},
		{`\s+`, "_", "a\u00a0\u2003\vb\u200b", "a_b\u200b"},
		{`\w+`, "_", "naïve_e\u0301 日本-Ⅳ", "_ _-_"},
		{`[^\w-]`, "", "é-. ", "é-"},
		{`[-\d]`, "", "-5a", "a"},
		{`[\Wa]`, "", "é a!", "é"},
		{`(?i)\W`, "_", "aK-ſ", "aK_ſ"},
		{`\b`, "|", "é b", "|é| |b|"},
		{`\Bb`, "_", "éb b", "é_ b"},
		{`\bcaf\b`, "_", "café caf", "café _"},
		{`[]a]|[^]\d]`, "_", "]a1x", "__1_"},
		{`[[:alpha:]]`, "_", "aé", "_é"},
		{`\u00e9\U0001F600\u{41}\x{42}\x43`, "_", "é😀ABC", "_"},
		{`\p{Greek}{2}`, "_", "αβγ", "_γ"},
		{`a*`, "-", "baac", "-b-c-"},
		{``, "-", "é", "-é-"},
		{`^a|a$`, "_", "aaa\n", "_aa\n"},
		{`(?m)$`, "_", "a\r\nb", "a\r_\nb_"},
		{`(a)(x)?`, `$0|$1|${1}a|$1a|$2|$9|$$|\1|$`, "a", `a|a|aa||||$|\1|$`},
		{`(?P<first>a)(?<second>b)`, "$second${first}", "ab", "ba"},
		// This would take exponential time if a branch were tried twice at one place.
		{`(a*)*b`, "", strings.Repeat("a", 200), strings.Repeat("a", 200)},
		// Long text keeps the Unicode meanings, on Go's engine and on ours.
		{`\d`, "$$", strings.Repeat(" ", longText) + "٣", strings.Repeat(" ", longText) + "$"},
		{`\bb`, "_", strings.Repeat(" ", longText) + "éb b", strings.Repeat(" ", longText) + "éb _"},
	}
}

func TestReplace(t *testing.T) {
	for _, c := range replaceCases() {
		got := mustCompile(t, c.pattern).Replace(c.template).NewReplacer().Append([]byte("kept"), []byte(c.text))
		if string(got) != "kept"+c.want {
			t.Errorf("%q with %q in %.40q gives %.40q, want %.40q", c.pattern, c.template, c.text, got, c.want)
		}
	}
}

func TestRefusedPatterns(t *testing.T) {
	for want, sources := range map[string][]string{
		"look-around":         {`a(?=b)`, `a(?!b)`, `(?<=a)b`, `(?<!a)b`},
		"backreference":       {`(a)\1`, `\012`},
		"class operator":      {`[a-z&&b]`, `[a-z--b]`, `[a~~b]`},
		"class inside":        {`[a[bc]]`},
		"no repetition":       {`a{,2}`, `\b{start}`},
		"is not supported":    {`\<a`, `a\>`, `\Q.\E`},
		"unsupported Perl":    {`(?x)a b`, `(?-u)\w`},
		"missing closing":     {`(secret`, `[secret`},
		"trailing backslash":  {`secret\`},
		"invalid escape sequ": {`[+-\d]`, `\y`},
	} {
		for _, source := range sources {
			if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%q: got %v, want %s", source, err, want)
			}
		}
	}
}

func TestMatchesStart(t *testing.T) {
	p := mustCompile(t, `etl_|tmp\d$`)
	for name, want := range map[string]bool{"etl_at": true, "tmp1": true, "my_etl_at": false, "a_tmp1": false, "tmp12": false, "": false} {
		if p.MatchesStart(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}

func randomPattern(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if depth == 0 {
		return pick("a", "b", "A", " ", "é", ".", "(?s:.)", "[ab]", "[^a]", "(?i:a)", "^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`, "")
	}
	a, b := randomPattern(random, depth-1), randomPattern(random, random.IntN(depth))
	return pick(a+b, a+"|"+b, pick("(", "(?:")+a+")"+pick("", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{0}")+b)
}

// checkAgainstGo compares the two engines, except where Go's \b is wrong.
func checkAgainstGo(t *testing.T, replacer *Replacer, text []byte) {
	t.Helper()
	r := replacer.replacement
	if r.Pattern.boundaries && bytes.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return
	}
	if got, want := replacer.Append(nil, text), r.appendPlain(nil, text); !bytes.Equal(got, want) {
		t.Fatalf("%q with %q in %q gives %q, want %q", r.Pattern.Source, r.Template, text, got, want)
	}
}

func TestEngineAgreesWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	letters := []string{"a", "a", "b", "A", " ", "\n", "é", "\xFF"}
	for range 2000 {
		replacer := mustCompile(t, randomPattern(random, 1+random.IntN(4))).Replace("<$0,$1,$2,$3>").NewReplacer()
		for range 8 {
			var text []byte
			for range random.IntN(10) {
				text = append(text, letters[random.IntN(len(letters))]...)
			}
			checkAgainstGo(t, replacer, text)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, c := range replaceCases() {
		f.Add(c.pattern, c.template, c.text[:min(len(c.text), 40)])
	}
	f.Fuzz(func(t *testing.T, source, template, text string) {
		if len(source) > 40 {
			t.Skip("each class takes a millisecond to spell out")
		}
		p, err := Compile(source)
		if err != nil {
			return
		}
		checkAgainstGo(t, p.Replace(template).NewReplacer(), []byte(text))
		// Among the printable ASCII characters, Unicode classes have the members that Go's have.
		untranslated, err := regexp.Compile(source)
		if err != nil || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
			return
		}
		if got, want := p.plain.ReplaceAllString(text, "<$0>"), untranslated.ReplaceAllString(text, "<$0>"); got != want {
			t.Fatalf("translated it gives %q, and as written %q", got, want)
		}
	})
}
