package value

// Evidence is the set of spellings met in a column whose format declares no types.
type Evidence uint16

// The spellings. A timestamp is SawNaive or SawZoned, with the finest unit that its digits need.
const (
	SawInteger Evidence = 1 << iota
	SawFraction
	SawBool
	SawDate
	SawNaive
	SawZoned
	SawMillis
	SawMicros
	SawNanos
	SawText
	SawList
	SawStruct
	// SawStored marks a date or timestamp that the format stores as one, as a spreadsheet does.
	SawStored

	SawNumber   = SawInteger | SawFraction
	SawInstant  = SawDate | SawNaive | SawZoned | SawMillis | SawMicros | SawNanos | SawStored
	SawAnything = ^Evidence(0)
)

// Within reports whether every spelling in e is also in set.
func (e Evidence) Within(set Evidence) bool { return e&^set == 0 }

// Classify returns the spelling of one untyped cell that is not NULL.
func Classify(cell []byte) Evidence {
	if e := ClassifyNumber(cell); e != 0 {
		return e
	}
	if _, ok := ParseBool(cell); ok {
		return SawBool
	}
	return ClassifyString(cell)
}

// ClassifyString is Classify for a cell that its format marks as a string, as JSON does.
func ClassifyString(cell []byte) Evidence {
	if _, _, e := ParseISO(cell); e != 0 {
		return e
	}
	return SawText
}

// Plain returns the type of a column with this evidence when no rule and no other
// side calls for another, and the spellings that such a column may hold. Dates
// are text until the other side is a date.
func (e Evidence) Plain() (Type, Evidence) {
	switch {
	case e == 0:
		return Type{Kind: Null}, 0
	case e.Within(SawNumber):
		return Type{Kind: Number, Whole: e == SawInteger}, SawNumber
	case e == SawBool:
		return Type{Kind: Bool}, e
	case e == SawList:
		return Type{Kind: List}, e
	case e == SawStruct:
		return Type{Kind: Struct}, e
	}
	return Type{Kind: Text}, SawAnything
}
