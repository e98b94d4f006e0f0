package value

import (
	"testing"
	"time"
)

func TestDaysAgreeWithPackageTime(t *testing.T) {
	for _, year := range []int{0, 1, 4, 100, 400, 1582, 1900, 1969, 1970, 2000, 2023, 2024, 9999} {
		for month := range 14 {
			for day := range 33 {
				want := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
				exists := int(want.Month()) == month && want.Day() == day
				if days, ok := Days(year, month, day); ok != exists || ok && days*SecondsPerDay != want.Unix() {
					t.Fatalf("Days(%d, %d, %d) = %d, %t", year, month, day, days, ok)
				}
			}
		}
	}
}

func isoCases() map[string]string {
	return map[string]string{
		"2024-01-02":                       "2024-01-02T00:00:00Z",
		"2024-1-2":                         "2024-01-02T00:00:00Z",
		"0001-01-01 3:04":                  "0001-01-01T03:04:00Z",
		"9999-12-31T23:59:59.999999999":    "9999-12-31T23:59:59.999999999Z",
		"1969-12-31T23:59:59.5000000000Z":  "1969-12-31T23:59:59.5Z",
		"2024-01-02T03:04:05+02":           "2024-01-02T01:04:05Z",
		"2024-01-02T03:04:05-0230":         "2024-01-02T05:34:05Z",
		"2024-01-02 03:04:05 +05:30":       "2024-01-01T21:34:05Z",
		"2024-01-02 03:04:05 UTC":          "2024-01-02T03:04:05Z",
		"2024-01-02T03:04:05.0000000001":   "",
		"2023-02-29":                       "",
		"20240102":                         "",
		"24-01-02":                         "",
		"2024-01-02 ":                      "",
		"2024-01-02T24:00":                 "",
		"2024-01-02T03:04:60":              "",
		"2024-01-02T03:04:05.":             "",
		"2024-01-02T03:04:05+02:60":        "",
		"2024-01-02T03:04:05+02:":          "",
		"2024-01-02T03:04:05 CET":          "",
		"2024-01-02T03:04:05Z and onwards": "",
	}
}

func TestParseISO(t *testing.T) {
	for text, want := range isoCases() {
		got := ""
		if seconds, nanos, e := ParseISO([]byte(text)); e != 0 {
			got = time.Unix(seconds, int64(nanos)).UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func FuzzParseISO(f *testing.F) {
	for seed := range isoCases() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		seconds, nanos, e := ParseISO([]byte(text))
		got := time.Unix(seconds, int64(nanos)).UTC()
		if e == 0 || got.Year() < 0 || got.Year() > 9999 {
			return
		}
		for _, layout := range []string{time.RFC3339Nano, time.DateTime, time.DateOnly} {
			if want, err := time.Parse(layout, text); err == nil && !got.Equal(want) {
				t.Fatalf("read as %v, want %v", got, want)
			}
		}
		printed := AppendText(nil, &Value{Kind: Timestamp, Unit: Nano, Flags: Zoned, Int: seconds, Aux: nanos})
		if s, n, again := ParseISO(printed); again == 0 || s != seconds || n != nanos {
			t.Fatalf("%s does not read back", printed)
		}
	})
}
