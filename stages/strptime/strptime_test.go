package strptime

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const null = ""

// parseCases holds, by format and text, the instant that is read.
func parseCases() map[string]map[string]string {
	return map[string]map[string]string{
		"%Y-%m-%d": {
			"2024-1-2": "2024-01-02 00:00:00", "0001-01-01": "0001-01-01 00:00:00", "2024-02-29": "2024-02-29 00:00:00",
			"2023-02-29": null, "2024-13-01": null, "2024-01-02x": null, "2024-01-02 ": null, "2024-01": null, "": null,
		},
		"%Y%m%d":         {"20240102": "2024-01-02 00:00:00", "202401023": null},
		"%y":             {"69": "2069-01-01 00:00:00", "70": "1970-01-01 00:00:00"},
		"%d %b %Y":       {"2 \t JAN2024": "2024-01-02 00:00:00", "2 september 2024": "2024-09-02 00:00:00", "2 Janu 2024": null},
		"%a %F":          {"Tuesday 2024-01-02": "2024-01-02 00:00:00", "wed 1969-12-31": "1969-12-31 00:00:00", "Mon 2024-01-02": null},
		"%F (%b)":        {"2024-01-02 (Jan)": "2024-01-02 00:00:00", "2024-01-02 (Feb)": null},
		"%Y.%j":          {"2024.366": "2024-12-31 00:00:00", "2023.366": null, "2024.0": null},
		"Mon 1 %Y 100%%": {"Mon 1 2024 100%": "2024-01-01 00:00:00", "Tue 2 2024 100%": null},
		"%Y年%-m月":        {"2024年3月": "2024-03-01 00:00:00"},
		"%I:%M %p":       {"12:05 am": "1900-01-01 00:05:00", "12:05 PM": "1900-01-01 12:05:00", "1:05pm": "1900-01-01 13:05:00", "13:05 PM": null},
		"%T":             {"23:59:60": "1900-01-02 00:00:00", "24:00:00": null, "00:60:00": null},
		"%S.%f":          {"5": "1900-01-01 00:00:05", "5.5": "1900-01-01 00:00:05.5", "5.123456789123": "1900-01-01 00:00:05.123456", "5.": null},
		"%S,%f":          {"5,25": "1900-01-01 00:00:05.25", "5,": null},
		"%S,%3f":         {"5,250": "1900-01-01 00:00:05.25", "5,25": null},
		"%R%z": {
			"12:00+0230": "1900-01-01 09:30:00", "12:00-02:30": "1900-01-01 14:30:00", "12:00+02": "1900-01-01 10:00:00",
			"12:00Z": "1900-01-01 12:00:00", "12:00": null, "12:00+2": null, "12:000200": null,
		},
		"%R %Z %Y": {"12:00 CET 2024": "2024-01-01 12:00:00"},
		"%s":       {"86400": "1970-01-02 00:00:00", "-1": "1969-12-31 23:59:59", "1700000000000": null},
	}
}

func mustCompile(t *testing.T, source string) *Format {
	t.Helper()
	format, err := Compile(source)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return format
}

func TestParse(t *testing.T) {
	for source, texts := range parseCases() {
		format := mustCompile(t, source)
		if format.Zoned != strings.Contains(source, "%z") || format.SkipsZone != strings.Contains(source, "%Z") {
			t.Errorf("%q: Zoned is %t and SkipsZone %t", source, format.Zoned, format.SkipsZone)
		}
		for text, want := range texts {
			got := null
			if micros, ok := format.Parse([]byte(text)); ok {
				got = time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05.999999")
			}
			if got != want {
				t.Errorf("%q under %q reads as %q, want %q", text, source, got, want)
			}
		}
	}
}

func TestRefusedFormats(t *testing.T) {
	for source, want := range map[string]string{
		"": "no directive", "yyyy-MM-dd": "no directive", "%Z": "no directive", "%Y %Q": `"%Q"`, "%Y%": `"%"`, "%Y %é": `"%é"`,
		"%I:%M": "%I needs %p", "%H:%M %p": "%p needs %I", "%a %H:%M": "needs a day",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestReadsWhatPackageTimeWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for source, layout := range map[string]string{
		"%+":                           time.RFC3339Nano,
		"%A, %e %B %Y %r .%6f %z":      "Monday, _2 January 2006 03:04:05 PM .000000 -0700",
		"%Y%j%H%M%S%.f%:z":             "2006002150405.999999-07:00",
		"%-d/%-m/%Y %k:%-M:%-S.%f %#z": "2/1/2006 15:4:5.000000 Z0700",
	} {
		format := mustCompile(t, source)
		for range 1000 {
			want := time.Date(2+random.IntN(9997), 1, 1+random.IntN(365), 0, 0, random.IntN(86400), 1000*random.IntN(1e6),
				time.FixedZone("", 900*(random.IntN(97)-48)))
			if got, ok := format.Parse([]byte(want.Format(layout))); !ok || got != want.UnixMicro() {
				t.Fatalf("%q under %q reads as %v, %t", want.Format(layout), source, time.UnixMicro(got), ok)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for source, texts := range parseCases() {
		for text := range texts {
			f.Add(source, text)
		}
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		format, err := Compile(source)
		if err != nil {
			return
		}
		micros, ok := format.Parse([]byte(text))
		if !ok {
			return
		}
		if year := time.UnixMicro(micros).UTC().Year(); !format.has[epoch] && (year < -1 || year > 10000) {
			t.Fatalf("read the year %d", year)
		}
		if _, ok := format.Parse([]byte(text + " ? ?")); ok && !format.SkipsZone && !strings.Contains(source, "?") {
			t.Fatal("trailing text was passed over")
		}
	})
}
