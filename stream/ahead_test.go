package stream

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestHelpersLeaveADraftAsItWasWritten(t *testing.T) {
	r, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "file")
	want := make([]byte, 40*MiB+r.IntN(MiB))
	_, _ = rand.NewChaCha8([32]byte{}).Read(want) // It never fails.
	d, err := NewDraft(path)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Discard()
	d.ahead.helpers = make(chan struct{}, 3) // Whatever the file system is.
	for rest := want; len(rest) > 0 && err == nil; {
		var n int
		n, err = d.Write(rest[:min(len(rest), r.IntN(1+r.IntN(4*MiB)))])
		rest = rest[n:]
	}
	if err != nil || d.Publish() != nil || d.ahead.size <= int64(len(want)) {
		t.Fatalf("the helpers reached %d of %d bytes: %v", d.ahead.size, len(want), err)
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d bytes, want %d, or they differ: %v", len(got), len(want), err)
	}
}
