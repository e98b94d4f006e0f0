package untyped

import (
	"bytes"
	"testing"
)

func TestCountTitles(t *testing.T) {
	const doubtful = -1
	for text, want := range map[string]int{
		"Who||What|\nid|name|n|unit\n1|a|2|b":             1,
		"id||n|\nx|a|n/a|b\ny|c|2|d":                      0,
		"id|n\n1|2":                                       0,
		"Sales|\nid|n\n1|2":                               1,
		"Sales|||\nBy|me||\n\na|b|c|d\n1|2|3|4":           3,
		"id|\n1,5|2,5\n3|4":                               0,
		"Sales\nfor May\n\nname|n\nash|2":                 3,
		"Sales\nfor May\nid|n\n1|2":                       2,
		"Sales\n\nname|town\nann|Oslo":                    2,
		"name|\nann|Oslo\nbob|Rome":                       doubtful,
		"name|\nann|\nbob|late\ncy|2":                     doubtful,
		"colours|\nred|\nteal|\n\nred|blue\nash|grey":     doubtful,
		"id||\n1||\n\nx|y|z\n3|4|5":                       doubtful,
		"7|\n\nid|n\n1|2":                                 doubtful,
		"id|name|||\nx|ann|||\n\nzone|a|b|c|d\nn|1|2|3|4": doubtful,
		"name|\na|\nb|\nc|\nd|\n\nid|n\n1|2":              doubtful,
		"id|\nx|x\ny|z":                                   0,
	} {
		var rows []Row
		for line := range bytes.SplitSeq([]byte(text), []byte("\n")) {
			rows = append(rows, bytes.Split(line, []byte("|")))
		}
		got, sure := CountTitles(rows)
		if !sure {
			got = doubtful
		}
		if got != want {
			t.Errorf("%q has %d titles, want %d", text, got, want)
		}
	}
}
