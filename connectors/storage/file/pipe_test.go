package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // It never fails.
	return data
}

func openInput(t *testing.T, spec *Spec, env *connectors.Env) *input {
	t.Helper()
	at, err := locate(t.Context(), spec, env)
	check(t, err)
	s := at.source
	in, _, err := newInput(t.Context(), s, env)
	check(t, err)
	t.Cleanup(func() { check(t, in.Close()) })
	return in
}

// checkStream reads the start of an input, as much as is wanted.
func checkStream(t *testing.T, in *input, last bool, want []byte) {
	t.Helper()
	r, err := in.Stream(t.Context(), last)
	check(t, err)
	got := make([]byte, len(want))
	_, err = io.ReadFull(r, got)
	if check(t, errors.Join(err, r.Close())); !bytes.Equal(got, want) {
		t.Fatalf("the first %d bytes are not those written", len(want))
	}
}

func TestPipeReplaysUntilTheLastRead(t *testing.T) {
	for _, size := range []int{40_000, inMemory + 3*stream.MiB} {
		data, env := noise(size), connectortest.Env(t)
		stdin := io.MultiReader(iotest.OneByteReader(bytes.NewReader(data[:20_000])), bytes.NewReader(data[20_000:]))
		in := openInput(t, specFor("-", stdin), env)
		for _, part := range []int{size / 3, 10, size / 8 * 7} {
			checkStream(t, in, false, data[:part])
		}
		if held := env.Pool.InUse(); held > inMemory+stream.MiB {
			t.Errorf("%d bytes are held in memory", held)
		}
		checkStream(t, in, true, data)
		_, err := in.Stream(t.Context(), true)
		checkFailure(t, err, "cannot be read a second time")
	}
}

func TestRandomAccessSpoolsWhatCannotSeek(t *testing.T) {
	data := noise(300_000)
	for _, spec := range []*Spec{
		specFor("-", bytes.NewReader(data)), specFor(writeFile(t, gzipped(t, string(data))), nil), specFor(writeFile(t, data), nil),
	} {
		in := openInput(t, spec, connectortest.Env(t))
		r, size, err := in.Random(t.Context())
		check(t, err)
		if got, err := io.ReadAll(io.NewSectionReader(r, 7, size)); err != nil || size != int64(len(data)) || !bytes.Equal(got, data[7:]) || in.Once() {
			t.Errorf("%s: %d of %d bytes, %v", spec.Path, len(got), size, err)
		}
		checkStream(t, in, true, data)
	}
}

func TestFailedSpoolIsAnError(t *testing.T) {
	env := connectortest.Env(t)
	env.TempFile = func() (*os.File, error) { return os.Open(writeFile(t, nil)) } // It cannot be written to.
	data := noise(inMemory + stream.MiB)

	r, err := openInput(t, specFor("-", bytes.NewReader(data)), env).Stream(t.Context(), false)
	check(t, err)
	_, err = io.Copy(io.Discard, r)
	checkFailure(t, errors.Join(err, r.Close()), "cannot use the spill folder")

	_, _, err = openInput(t, specFor("-", bytes.NewReader(data[:100])), env).Random(t.Context())
	checkFailure(t, err, "cannot use the spill folder")
}

func TestBrokenPipeIsNotAShorterTable(t *testing.T) {
	for _, rows := range []int{1, 100} {
		for _, failure := range []error{errors.New("broken"), fmt.Errorf("broken: %w", io.EOF)} {
			stdin := io.MultiReader(strings.NewReader("a,b\n"+strings.Repeat("1,2\n", rows)), iotest.ErrReader(failure))
			_, err := readTable(t.Context(), specFor("-", stdin), connectortest.Env(t))
			checkFailure(t, err, "standard input: cannot be read: broken")
		}
	}
}

func TestPipeTakesItsTypesFromItsFirstEightMiB(t *testing.T) {
	row := "1," + strings.Repeat("x", 1021) + "\n"
	read := func(before int, last string) ([][]string, error) {
		return readTable(t.Context(), specFor("-", strings.NewReader("n,pad\n"+strings.Repeat(row, before)+last+",x\n")), connectortest.Env(t))
	}
	if rows, err := read(8190, "word"); err != nil || len(rows) != 8191 || rows[0][0] != `"1"` {
		t.Errorf("a word among them: %d rows, %v", len(rows), err)
	}
	_, err := read(9000, "word")
	checkFailure(t, err, `standard input:9002: column "n" holds "word"`)
	checkFailure(t, err, `schema_overrides: {"n": String}`)
}

func TestSilentPipeHearsCancellation(t *testing.T) {
	for _, written := range []string{"", "a,b\n" + strings.Repeat("1,2\n", 50_000)} {
		synctest.Test(t, func(t *testing.T) {
			silent, writer := io.Pipe()
			interrupt := errors.New("interrupt")
			ctx, cancel := context.WithCancelCause(t.Context())
			go func() {
				synctest.Wait()
				cancel(fmt.Errorf("%w: %w", context.Canceled, interrupt))
			}()
			env := connectortest.Env(t)
			_, err := readTable(ctx, specFor("-", io.MultiReader(strings.NewReader(written), silent)), env)
			if !errors.Is(err, interrupt) {
				t.Errorf("after %d bytes: got %v", len(written), err)
			}
			check(t, writer.Close())
		})
	}
}
