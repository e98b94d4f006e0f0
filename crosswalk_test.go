package rowdiff

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// naiveEntries counts pairs of a source and a target value, in which empty text is NULL.
func naiveEntries(pairs [][2]string, existing map[string]string, floors CrosswalkOptions) (entries []ValueMapEntry) {
	rows, agreeing, translated := map[string]int64{}, map[[2]string]int64{}, map[string]bool{"": true}
	for from, to := range existing {
		translated[from], translated[to] = true, true
	}
	for _, pair := range pairs {
		rows[pair[0]]++
		agreeing[pair]++
	}
	for pair, n := range agreeing {
		confidence := float64(n) / float64(rows[pair[0]])
		if !translated[pair[0]] && pair[1] != "" && pair[0] != pair[1] && n >= int64(floors.MinSupport) && confidence >= floors.MinConfidence {
			entries = append(entries, ValueMapEntry{pair[0], pair[1], rows[pair[0]], n, confidence})
		}
	}
	slices.SortFunc(entries, func(a, b ValueMapEntry) int {
		return cmp.Or(cmp.Compare(b.AgreeingRows, a.AgreeingRows), cmp.Compare(a.SourceValue, b.SourceValue))
	})
	return entries
}

func TestCrosswalkEqualsNaiveCount(t *testing.T) {
	found := 0
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		var lines [2][]string
		var pairs [2][][2]string
		distinct, noise := [2]int{pick(r, 3, 20), pick(r, 40, 500)}, pick(r, 0, 0.05, 0.3)
		for id := range 300 {
			var cells [2][2]string
			for column := range cells {
				n := r.IntN(distinct[column])
				cells[column] = [2]string{fmt.Sprint("s", n), fmt.Sprint("t", n/2)}
				if r.Float64() < noise {
					cells[column][r.IntN(2)] = pick(r, "", "s1", "t0", cells[column][0])
				}
			}
			absent := r.IntN(30)
			for side := range lines {
				if side != absent {
					lines[side] = append(lines[side], fmt.Sprintf("%d,%s,%s\n", id, cells[0][side], cells[1][side]))
				}
			}
			if absent > 1 {
				pairs[0], pairs[1] = append(pairs[0], cells[0]), append(pairs[1], cells[1])
			}
		}
		if seed%2 == 1 {
			r.Shuffle(len(lines[1]), func(i, j int) { lines[1][i], lines[1][j] = lines[1][j], lines[1][i] })
		}
		config := csvFiles(t, "id,a,b\n"+strings.Join(lines[0], ""), "id,a,b\n"+strings.Join(lines[1], ""), "id")
		existing := pick(r, nil, map[string]string{"s0": "t0", "s2": "s1"})
		config.Rules = []Rule{{Pattern: "a|b", ValueMap: existing}}
		floors := CrosswalkOptions{MinConfidence: pick(r, 0.51, 0.75, 1), MinSupport: pick(r, 1, 2, 5)}
		for _, options := range proposalTunings() {
			got := map[string][]ValueMapEntry{}
			for _, p := range must(proposeChecked(t, Crosswalk, config, options, floors)) {
				got[p.Column], found = p.Entries, found+len(p.Entries)
				if len(p.ValueMap) != len(existing)+len(p.Entries) {
					t.Errorf("seed %d: %v does not hold the old entries and the new", seed, p.ValueMap)
				}
			}
			for column, name := range []string{"a", "b"} {
				if want := naiveEntries(pairs[column], existing, floors); !slices.Equal(got[name], want) {
					t.Fatalf("seed %d, column %s, %+v:\ngot  %v\nwant %v", seed, name, options, got[name], want)
				}
			}
		}
	}
	if found == 0 {
		t.Error("no seed led to an entry")
	}
}

func TestCrosswalkSamplesTheSameRowsInAnyOrder(t *testing.T) {
	var up, down strings.Builder
	for id := range 1000 {
		fmt.Fprintf(&up, "%d,a\n", id)
		fmt.Fprintf(&down, "%d,a\n", 999-id)
	}
	var samples [2][]ValueMapProposal
	for i, source := range []string{up.String(), down.String()} {
		config := csvFiles(t, "id,v\n"+source, "id,v\n"+strings.ReplaceAll(up.String(), "a", "b"), "id")
		samples[i] = must(proposeChecked(t, Crosswalk, config, proposalTunings()[i], CrosswalkOptions{SampleFraction: 0.25}))
	}
	if rows := samples[0][0].Entries[0].Rows; rows < 200 || rows > 300 || !reflect.DeepEqual(samples[0], samples[1]) {
		t.Errorf("got %+v", samples)
	}
}
