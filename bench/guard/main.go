// Guard fails if the work tree's benchmarks are slower than those of a base commit.
//
//	go run ./bench/guard BASE [-bench regexp] [-count n]
//
// It builds both, and runs each benchmark from the two builds in turns, so that a busy
// spell on the machine falls on both alike. The time of an operation is judged as
// benchstat does: by medians and the Mann-Whitney U test. Among dozens of benchmarks one
// is often significant by chance, so a slowdown must also pass a floor, and then show
// again in fresh samples.
//
// The exit status is 1 for a slowdown and 2 if there is no verdict; go run reports both as 1.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

type options struct {
	base, bench, benchtime string
	count                  int
	// floor is the least slowdown that counts, as a share of the base's time.
	floor float64
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	slower, err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "guard:", err)
		os.Exit(2)
	case len(slower) > 0:
		fmt.Println("FAIL: slower than the base:", strings.Join(slower, ", "))
		os.Exit(1)
	}
	fmt.Println("PASS: no slowdown was confirmed")
}

func run(ctx context.Context, args []string, out io.Writer) (slower []string, err error) {
	o, err := parse(args)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "rowdiff-guard-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	g := &guard{options: o, out: out}
	g.printf("Building %s and the work tree\n", o.base)
	if g.suites, err = build(ctx, o.base, folder); err != nil {
		return nil, err
	}
	return g.check(ctx)
}

func parse(args []string) (o options, err error) {
	const usage = "go run ./bench/guard BASE [flags]"
	flags := flag.NewFlagSet(usage, flag.ExitOnError)
	flags.StringVar(&o.bench, "bench", ".", "the benchmarks to run, as a `regexp` for go test")
	flags.StringVar(&o.benchtime, "benchtime", "200ms", "the length of one sample, as for go test")
	flags.IntVar(&o.count, "count", 6, "the samples of each benchmark from each build; suspects get twice as many again")
	flags.Float64Var(&o.floor, "floor", 0.10, "the least slowdown that fails, as a `share` of the base's time")
	// Parsing stops at BASE, and flags may come after it.
	if err = flags.Parse(args); err == nil && flags.NArg() > 0 {
		o.base = flags.Arg(0)
		err = flags.Parse(flags.Args()[1:])
	}
	switch {
	case err != nil:
	case o.base == "" || flags.NArg() > 0:
		err = errors.New("name one base commit: " + usage)
	case o.count < leastCount:
		err = fmt.Errorf("%d samples can never be significant; set -count to %d or more", o.count, leastCount)
	case !(o.floor >= 0):
		err = errors.New("-floor must be 0 or more, such as 0.1 for 10%")
	}
	return o, err
}
