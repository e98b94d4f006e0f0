package command

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rowdiff/rowdiff/stream"
)

// arrange puts the command first, then the flags, then the paths, since the flag parser
// stops at the first path. Arguments that name no command are for run.
func arrange(app *cli.App, args []string) ([]string, error) {
	if len(args) == 0 || slices.Contains([]string{"help", "-h", "--help", "--version"}, args[0]) {
		return args, nil
	}
	takesValue := map[string]bool{"h": false, "help": false}
	for _, c := range app.Commands {
		for _, flag := range c.Flags {
			_, isBool := flag.(*cli.BoolFlag)
			for _, name := range flag.Names() {
				takesValue[name] = !isBool
			}
		}
	}
	var flags, paths []string
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		if args[0] == "-" || !strings.HasPrefix(args[0], "-") {
			paths = append(paths, args[0])
			continue
		}
		name, _, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		needs, known := takesValue[name]
		switch {
		case !known && strings.HasPrefix(args[0], "--"):
			return nil, usagef("there is no flag --%s; the nearest is --%s", name, nearestFlag(name, takesValue))
		case !needs || joined:
			flags = append(flags, args[0])
		case len(args) == 1:
			return nil, usagef("%s needs a value", args[0])
		default:
			flags, args = append(flags, args[0], args[1]), args[1:]
		}
	}
	name := "run"
	if len(paths) > 0 && app.Command(paths[0]) != nil {
		name, paths = paths[0], paths[1:]
	} else if len(paths)+max(0, len(args)-1) == 1 {
		return nil, usagef("%q is not a command, and a comparison needs two paths", slices.Concat(paths, args[min(1, len(args)):])[0])
	}
	return slices.Concat([]string{name}, flags, []string{"--"}, paths, args[min(1, len(args)):]), nil
}

func nearestFlag(name string, flags map[string]bool) string {
	var long []string
	for flag := range flags {
		if len(flag) > 1 {
			long = append(long, flag)
		}
	}
	slices.Sort(long)
	return stream.Nearest(name, long)
}
