package file

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

// longContent is too long for the buffers to hold what follows aheadAfter.
func longContent() []byte { return bytes.Repeat(noise(20_011), (aheadAfter+2*stream.MiB)/20_000) }

func wantAhead(t *testing.T, r io.Reader, want bool) {
	t.Helper()
	if got := r.(*backgroundReader).full != nil; got != want {
		t.Fatalf("reading ahead is %v, want %v", got, want)
	}
}

func TestReadingAheadChangesNoByte(t *testing.T) {
	data := longContent()
	for _, packed := range [][]byte{gzipped(t, string(data)), zstdCompressed(t, string(data))} {
		for _, path := range []string{"-", writeFile(t, packed)} {
			in := openInput(t, specFor(path, bytes.NewReader(packed)), connectortest.Env(t))
			for _, size := range []int{100, aheadAfter + 4*aheadBytes, len(data) + 1} {
				r, err := in.Stream(t.Context(), false)
				check(t, err)
				got, err := io.ReadAll(io.LimitReader(r, int64(size)))
				if check(t, err); !bytes.Equal(got, data[:min(size, len(data))]) {
					t.Fatalf("%s: the first %d bytes are not those written", path, size)
				}
				wantAhead(t, r, size > aheadAfter)
				check(t, r.Close())
			}
		}
	}
}

func TestDamageFarIntoAFileIsAnError(t *testing.T) {
	whole := gzipped(t, string(longContent()))
	flipped := bytes.Clone(whole)
	flipped[len(whole)-6] ^= 1
	for want, packed := range map[string][]byte{"the gzip data is cut short": whole[:len(whole)-20], "invalid checksum": flipped} {
		r, err := openInput(t, specFor(writeFile(t, packed), nil), connectortest.Env(t)).Stream(t.Context(), true)
		check(t, err)
		for range 2 {
			_, err = io.Copy(io.Discard, r)
			checkFailure(t, err, want)
		}
		wantAhead(t, r, true)
		check(t, r.Close())
	}
}

// The bubble fails if a goroutine is left, and the environment if a buffer is.
func TestReadingAheadCanBeAbandoned(t *testing.T) {
	data := longContent()
	for name, size := range map[string]int{"waiting for the pipe": aheadAfter + 3*aheadBytes, "waiting for a buffer": len(data)} {
		for _, cancelled := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				stalled, writer := io.Pipe()
				defer writer.Close()
				stdin := io.MultiReader(bytes.NewReader(gzipped(t, string(data[:size]))), stalled)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				r, err := openInput(t, specFor("-", stdin), connectortest.Env(t)).Stream(ctx, true)
				check(t, err)
				_, err = io.CopyN(io.Discard, r, aheadAfter+aheadBytes)
				check(t, err)
				wantAhead(t, r, true)
				if synctest.Wait(); cancelled {
					cancel()
					if _, err := io.Copy(io.Discard, r); !errors.Is(err, context.Canceled) {
						t.Errorf("%s: got %v", name, err)
					}
				}
				check(t, r.Close())
			})
		}
	}
}
