package parquet

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// CopiesVector lets the tests outside the package tell that a column is not written value by value.
func CopiesVector(v *stream.Vector) bool {
	var schema writtenSchema
	stored := storedType(*v.Type)
	return !stored.Kind.Nested() && schema.add("", &stored, format.Optional, place{}).addVector(v) > 0
}

func TestACharacterCutBetweenCellsIsNotValid(t *testing.T) {
	if allUTF8(&stream.Vector{Offsets: []int32{0, 1, 2}, Values: []byte("é")}) {
		t.Error("the halves of a character passed as text")
	}
}

func TestAnEqualColumnIsCompressedOnce(t *testing.T) {
	text := value.Type{Kind: value.Text}
	g := (&tableWriter{fields: []value.Field{{Name: "a", Type: text}, {Name: "b", Type: text}, {Name: "c", Type: text}}}).newGroup()
	cell := value.Value{Kind: value.Text, Bytes: bytes.Repeat([]byte("x"), 9)}
	// The third column has the same values, but in another row.
	for _, row := range [][]value.Value{{cell, cell, {}}, {{}, {}, cell}} {
		if err := g.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := g.endRound(); err != nil {
		t.Fatal(err)
	}
	if a, b, c := g.columns[0].chunk.pages[0], g.columns[1].chunk.pages[0], g.columns[2].chunk.pages[0]; a != b || b == c {
		t.Errorf("the pages are at %v, %v and %v", a, b, c)
	}
}
