package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The two builds, as indexes.
const (
	base = iota
	work
)

func buildName(which int) string { return [...]string{"base", "work tree"}[which] }

// suite runs the benchmarks that a pattern selects from one build, and returns what they print.
type suite func(ctx context.Context, pattern, benchtime string) ([]byte, error)

// build compiles the benchmarks of a commit and of the work tree. It writes only inside folder.
func build(ctx context.Context, commit, folder string) (suites [2]suite, err error) {
	root, err := execute(ctx, "", nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return suites, err
	}
	trees := [2]string{base: filepath.Join(folder, "tree"), work: strings.TrimSpace(string(root))}
	if err := export(ctx, trees[work], commit, trees[base]); err != nil {
		return suites, err
	}
	for which, tree := range trees {
		// Each build keeps its own generated files, since the generator may have changed too.
		own := filepath.Join(folder, fmt.Sprint(which))
		if suites[which], err = compile(ctx, filepath.Join(tree, "bench"), own); err != nil {
			return suites, fmt.Errorf("cannot build the benchmarks of the %s: %w", buildName(which), err)
		}
	}
	return suites, nil
}

func export(ctx context.Context, repository, commit, to string) error {
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	archive := to + ".tar"
	if _, err := execute(ctx, repository, nil, "git", "archive", "-o", archive, "--end-of-options", commit); err != nil {
		return err
	}
	_, err := execute(ctx, to, nil, "tar", "-xf", archive)
	return err
}

func compile(ctx context.Context, source, own string) (suite, error) {
	if _, err := os.Stat(source); err != nil {
		return nil, fmt.Errorf("it has no bench folder: %w", err)
	}
	if err := os.Mkdir(own, 0o700); err != nil {
		return nil, err
	}
	binary := filepath.Join(own, "bench.test")
	if _, err := execute(ctx, source, nil, "go", "test", "-c", "-o", binary); err != nil {
		return nil, err
	}
	env := []string{"ROWDIFF_BENCH_DATA=" + own, "TMPDIR=" + own}
	return func(ctx context.Context, pattern, benchtime string) ([]byte, error) {
		return execute(ctx, source, env, binary, "-test.run=^$", "-test.bench="+pattern, "-test.benchtime="+benchtime)
	}, nil
}

// execute returns a command's standard output, or an error with all that it printed.
func execute(ctx context.Context, dir string, env []string, name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = append(command.Environ(), env...)
	stdout, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(name), strings.Join(args, " "), err, stdout, stderr.Bytes())
	}
	return stdout, nil
}
