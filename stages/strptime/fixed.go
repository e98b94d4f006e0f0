package strptime

// fixedLayout reads the usual text of a format made only of numbers and literals: every
// number with all its digits, and one blank for each space.
type fixedLayout struct {
	size     int
	literals []placedByte
	numbers  []placedNumber
}

type placedByte struct {
	at   int
	char byte
}

type placedNumber struct {
	at, digits, least, most int
	field                   field
}

// padded returns the fixed layout of some items, or nil if they have none.
func padded(items []item) *fixedLayout {
	s := &fixedLayout{}
	for i, it := range items {
		switch {
		case it.action == number && !it.repeats:
			s.numbers = append(s.numbers, placedNumber{s.size, it.digits, it.least, it.most, it.field})
			s.size += it.digits
			continue
		case it.action == spaces && i+1 < len(items) && items[i+1].action == number:
			it.char = ' '
		case it.action != literal:
			return nil
		}
		s.literals, s.size = append(s.literals, placedByte{s.size, it.char}), s.size+1
	}
	return s
}

// read reports false for any other text, which may still fit the format.
func (s *fixedLayout) read(text []byte, parts *[fields]int) bool {
	if len(text) != s.size {
		return false
	}
	for _, l := range s.literals {
		if text[l.at] != l.char {
			return false
		}
	}
	for i := range s.numbers {
		p := &s.numbers[i]
		tens, ones := text[p.at]-'0', text[p.at+1]-'0' // Every number has two digits or more.
		n, highest := int(tens)*10+int(ones), max(tens, ones)
		for _, c := range text[p.at+2 : p.at+p.digits] {
			n, highest = n*10+int(c-'0'), max(highest, c-'0')
		}
		if parts[p.field] = n; highest > 9 || n < p.least || n > p.most {
			return false
		}
	}
	return true
}
