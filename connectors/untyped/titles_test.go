package untyped

import (
	"bytes"
	"testing"
)

func TestCountTitles(t *testing.T) {
	for text, want := range map[string]int{
		"Who||What|\nid|name|n|unit\n1|a|2|b":   1,
		"id||n|\nx|a|n/a|b\ny|c|2|d":            0,
		"id|n\n1|2":                             0,
		"Sales|\nid|n\n1|2":                     1,
		"Sales|||\nBy|me||\n\na|b|c|d\n1|2|3|4": 3,
		"id|\n1,5|2,5\n3|4":                     0,
		"id|\nx|x\ny|z":                         0,
	} {
		var rows []Row
		for line := range bytes.SplitSeq([]byte(text), []byte("\n")) {
			rows = append(rows, bytes.Split(line, []byte("|")))
		}
		if got := CountTitles(rows); got != want {
			t.Errorf("%q has %d titles, want %d", text, got, want)
		}
	}
}
