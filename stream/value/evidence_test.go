package value

import "testing"

func TestClassify(t *testing.T) {
	for want, cells := range map[Evidence][]string{
		SawInteger:           {"0", "-0", "42", "-7", "123456789012345678901234567890"},
		SawFraction:          {"0.5", ".5", "-.5", "5.", "1e3", "1.5E-7", "NaN", "inf", "-inf"},
		SawBool:              {"true", "FALSE", "tRuE"},
		SawDate:              {"2024-01-02"},
		SawNaive:             {"2024-01-02 03:04:05", "2024-01-02T03:04:05.000"},
		SawNaive | SawMillis: {"2024-01-02 03:04:05.100000"},
		SawZoned | SawMicros: {"2024-01-02 03:04:05.0001Z"},
		SawZoned | SawNanos:  {"2024-01-02 03:04:05.0000001+01"},
		SawText:              {"", "007", "-01", "00.5", "+5", " 5", "5 ", "-", ".", "1e", "1e+", "12e45678", "0x10", "1_000", "1,5", "٣", "yes", "true "},
	} {
		for _, cell := range cells {
			if got := Classify([]byte(cell)); got != want {
				t.Errorf("%q is spelled %b, want %b", cell, got, want)
			}
		}
	}
}

func TestPlainTypeAllowsItsEvidence(t *testing.T) {
	for seen, want := range map[Evidence]string{
		0: "Null", SawInteger: "Int64", SawNumber: "Float64", SawBool: "Boolean", SawList: "List", SawStruct: "Struct",
		SawDate: "String", SawBool | SawInteger: "String", SawInteger | SawText: "String", SawList | SawStruct: "String",
	} {
		if got, allowed := seen.Plain(); got.String() != want || !seen.Within(allowed) {
			t.Errorf("%b gives %s and allows %b, want %s", seen, &got, allowed, want)
		}
	}
}
