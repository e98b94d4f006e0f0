package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFileAndStandardOutputAgree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "target.parquet")
	var piped bytes.Buffer
	for _, output := range [][]string{{"-o", path}, {"-format", "parquet"}} {
		if err := run(append(output, "-rows", "100", "-side", "target"), &piped); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || !bytes.Equal(written, piped.Bytes()) || !bytes.HasPrefix(written, []byte("PAR1")) {
		t.Errorf("the file has %d bytes and standard output %d; error: %v", len(written), piped.Len(), err)
	}
}

func TestRefusalsLeaveNoFile(t *testing.T) {
	for _, args := range []string{"-side left", "-order random", "-format xml", "-rows -1", "-changed 2", "-columns order_id,size", "stray"} {
		path := filepath.Join(t.TempDir(), "out.csv")
		if err := run(append([]string{"-o", path}, strings.Fields(args)...), nil); err == nil {
			t.Errorf("%s was accepted", args)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s left a file", args)
		}
	}
}
