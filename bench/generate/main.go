// Generate writes one side of a pair of order tables whose differences are known.
//
//	go run ./bench/generate -rows 5000000 -o source.parquet
//	go run ./bench/generate -rows 5000000 -side target -order shuffled | rowdiff source.parquet - -k order_id
//	go run ./bench/generate -rows 5000000 -truth
//
// Two sides belong together if all their flags but -side, -order, -format and -o agree.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rowdiff/rowdiff/bench"
	"github.com/rowdiff/rowdiff/stream"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout io.Writer) error {
	t := &bench.Table{Dataset: bench.Orders(1_000_000)}
	flags := flag.NewFlagSet("generate", flag.ExitOnError)
	path := flags.String("o", "-", "the `file` to write, or - for standard output")
	side := flags.String("side", "source", "source or target")
	truth := flags.Bool("truth", false, "print the true counts as JSON, and write no table")
	flags.StringVar(&t.Format, "format", "", strings.Join(bench.Formats(), ", ")+" (default the file's suffix, or else csv)")
	flags.StringVar((*string)(&t.Order), "order", string(bench.Sorted), "sorted, unsorted (alike on both sides) or shuffled")
	datasetFlags(flags, &t.Dataset)
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag; name the file with -o", flags.Arg(0))
	case *side == stream.Target.String():
		t.Side = stream.Target
	case *side != stream.Source.String():
		return fmt.Errorf("there is no side %q; choose source or target", *side)
	}
	t.Format = cmp.Or(t.Format, strings.TrimPrefix(filepath.Ext(*path), "."), "csv")
	switch err := t.Check(); {
	case err != nil:
		return err
	case *truth:
		return json.NewEncoder(stdout).Encode(t.Truth())
	case *path == "-":
		return t.Write(stdout)
	}
	// Unlike os.Create, this waits for a named pipe's reader and notices when it leaves.
	file, err := os.OpenFile(*path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(t.Write(file), file.Close())
}

func datasetFlags(flags *flag.FlagSet, d *bench.Dataset) {
	flags.Int64Var(&d.Rows, "rows", d.Rows, "the rows in the source")
	flags.Uint64Var(&d.Seed, "seed", d.Seed, "picks the values and the differences")
	flags.Float64Var(&d.Removed, "removed", d.Removed, "the `share` of rows that the target lacks")
	flags.Float64Var(&d.Added, "added", d.Added, "the `share` of rows that the target adds")
	flags.Float64Var(&d.Changed, "changed", d.Changed, "the `share` of rows that the target changes")
	flags.Float64Var(&d.Gap, "gap", 0, "the `share` of rows that the target lacks as one block")
	flags.BoolVar(&d.Legacy, "legacy", false, "spell six columns of the source in ways that need rules")
	flags.BoolVar(&d.Noise, "noise", false, "move every price in the target by less than a millionth")
	flags.BoolVar(&d.Typos, "typos", false, "change one letter of every email in the target")
	flags.IntVar(&d.ExtraColumns, "extra-columns", 0, "the columns to add to the usual twelve")
	flags.StringVar(&d.Only, "columns", "", "the `names` of the columns to keep, as in order_id,quantity (default all)")
	flags.IntVar(&d.NoteBytes, "note-bytes", 0, "the size of every note (default short or NULL)")
}
