// Command rowdiff compares two tables row by row. Run rowdiff --help for its use.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/rowdiff/rowdiff/cmd/internal/command"
)

func main() {
	// A closed standard output must be a failed write, not sudden death, so that the spill is removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(command.Main(ctx, os.Args[1:], command.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
