//go:build unix

package file

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
)

// The writer fills one pipe before it opens the other, while the reader starts with the other.
func TestTwoFIFOsWithOneWriter(t *testing.T) {
	data, env, pipes := noise(4*readAhead), connectortest.Env(t), &Pipes{}
	first, second := filepath.Join(t.TempDir(), "first"), filepath.Join(t.TempDir(), "second")
	check(t, errors.Join(syscall.Mkfifo(first, 0o600), syscall.Mkfifo(second, 0o600)))
	var writer errgroup.Group
	writer.Go(func() error {
		return errors.Join(os.WriteFile(first, data, 0o600), os.WriteFile(second, data[1:], 0o600))
	})

	early := openInput(t, &Spec{Path: first, Pipes: pipes}, env)
	checkStream(t, openInput(t, &Spec{Path: second, Pipes: pipes}, env), true, data[1:])
	checkStream(t, early, true, data)
	check(t, writer.Wait())
}
