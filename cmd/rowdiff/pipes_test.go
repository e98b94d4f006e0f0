//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// namedPipes makes the pipes a and b in the process's folder.
func (p *process) namedPipes() [2]string {
	p.t.Helper()
	paths := [2]string{filepath.Join(p.Dir, "a"), filepath.Join(p.Dir, "b")}
	check(p.t, errors.Join(unix.Mkfifo(paths[0], 0o600), unix.Mkfifo(paths[1], 0o600)))
	return paths
}

// produce writes one table to two pipes, some rows at a turn. It opens each pipe when it first needs it.
func produce(paths [2]string, rows, turn int) (err error) {
	var files [2]*os.File
	for from := 0; from < rows; from += turn {
		for i, path := range paths {
			if from == 0 {
				if files[i], err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
					return err
				}
			}
			if _, err = files[i].Write(wideRows(from, from+turn)); err == nil && from+turn >= rows {
				err = files[i].Close()
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func TestTwoNamedPipesMayShareAProducer(t *testing.T) {
	const rows = 3000 // More than a pipe's types are taken from, and more than it holds in memory.
	for name, c := range map[string]struct {
		line string
		turn int
	}{
		"source, then target":            {"a b -k id", rows},
		"target, then source":            {"b a", rows},
		"in turns, source opened first":  {"a b", 10},
		"in turns, target opened first":  {"b a -k id", 10},
		"in turns longer than any queue": {"a b -k id", rows / 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProcess(t, c.line)
			pipes, produced := p.namedPipes(), make(chan error, 1)
			check(t, p.Start())
			go func() { produced <- produce(pipes, rows, c.turn) }()
			if p.wantExit(0); !strings.HasPrefix(p.stdout.String(), "MATCH: no differences in 3,000 rows") {
				t.Fatalf("got %s", &p.stdout)
			}
			check(t, <-produced)
		})
	}
}
