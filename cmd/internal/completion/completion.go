// Package completion completes a command line in bash, zsh and fish.
//
// The scripts know no command or flag, so a saved one never goes stale. Each runs rowdiff
// with Request and the words up to the cursor. The first line of the answer says which
// paths to offer as well: files, folders or none. Every other line is a word, a tab and
// its description. For --flag=value, the answer is for the value alone.
package completion

import (
	"embed"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rowdiff/rowdiff"
)

// Request is the first argument of a script's call.
const Request = "__complete"

//go:embed rowdiff.bash rowdiff.zsh rowdiff.fish
var scripts embed.FS

// Shells returns those that there is a script for.
func Shells() []string { return []string{"bash", "zsh", "fish"} }

// Script returns the script for a shell.
func Script(shell string) (script string, known bool) {
	text, err := scripts.ReadFile("rowdiff." + shell)
	return string(text), err == nil
}

// candidates is what may stand at the cursor.
type candidates struct {
	paths string
	words [][2]string
}

func wordsOnly(words []string) candidates {
	o := candidates{paths: "none"}
	for _, word := range words {
		o.words = append(o.words, [2]string{word})
	}
	return o
}

// Answer returns the completions of the last of the words, which may be empty.
func Answer(app *cli.App, words []string) string {
	if len(words) == 0 {
		words = []string{""}
	}
	l, current := read(app, words[:len(words)-1]), words[len(words)-1]
	var o candidates
	switch name, value, joined := strings.Cut(current, "="); {
	case l.awaiting != nil:
		o = valuesOf(l.awaiting)
	case l.flagsEnded || !strings.HasPrefix(current, "-"):
		o = l.operands()
	case joined:
		o, current = valuesOf(l.flag(name)), value
	default:
		o = l.flags()
	}
	answer := o.paths + "\n"
	for _, word := range o.words {
		if strings.HasPrefix(word[0], current) {
			answer += word[0] + "\t" + word[1] + "\n"
		}
	}
	return answer
}

// commandLine is the words before the cursor.
type commandLine struct {
	app *cli.App
	// command is run unless named says that the line names one.
	command *cli.Command
	named   bool
	// given counts the operands, and awaiting is the flag whose value comes next.
	given      int
	awaiting   cli.DocGenerationFlag
	flagsEnded bool
	empty      bool
}

func read(app *cli.App, words []string) *commandLine {
	l := &commandLine{app: app, command: app.Command("run"), empty: len(words) == 0}
	for _, word := range words {
		switch {
		case l.awaiting != nil:
			l.awaiting = nil
		case word == "--" && !l.flagsEnded:
			l.flagsEnded = true
		case len(word) > 1 && word[0] == '-' && !l.flagsEnded:
			if flag := l.flag(word); flag != nil && flag.TakesValue() && !strings.Contains(word, "=") {
				l.awaiting = flag
			}
		case l.wantsCommand() && app.Command(word) != nil:
			l.command, l.named = app.Command(word), true
		default:
			l.given++
		}
	}
	return l
}

func (l *commandLine) wantsCommand() bool { return !l.named && l.given == 0 && !l.flagsEnded }

// flag finds a flag in any command, since flags may come before the command's name.
// Of several short flags together, as in -qc, it finds the last.
func (l *commandLine) flag(word string) cli.DocGenerationFlag {
	names := []string{strings.TrimLeft(word, "-")}
	if !strings.HasPrefix(word, "--") {
		names = append(names, word[len(word)-1:])
	}
	for _, name := range names {
		for _, command := range append([]*cli.Command{l.command}, l.app.Commands...) {
			for _, flag := range command.Flags {
				if documented, ok := flag.(cli.DocGenerationFlag); ok && slices.Contains(flag.Names(), name) {
					return documented
				}
			}
		}
	}
	return nil
}

func (l *commandLine) flags() candidates {
	o, flags := candidates{paths: "none"}, append(slices.Clip(l.command.Flags), cli.HelpFlag)
	if l.empty {
		flags = append(flags, l.app.Flags...)
	}
	for _, flag := range flags {
		about := ""
		if documented, ok := flag.(cli.DocGenerationFlag); ok {
			about = strings.ReplaceAll(documented.GetUsage(), "`", "")
		}
		for _, name := range flag.Names() {
			o.words = append(o.words, [2]string{"--"[:min(2, len(name))] + name, about})
		}
	}
	return o
}

// operands offers the words that a command lists in its ArgsUsage, as in a|b, or paths
// if its UsageText shows a SOURCE.
func (l *commandLine) operands() candidates {
	switch {
	case l.command.ArgsUsage != "" && l.given == 0:
		return wordsOnly(strings.Split(l.command.ArgsUsage, "|"))
	case l.given >= 2 || !strings.Contains(l.command.UsageText, "SOURCE"):
		return wordsOnly(nil)
	}
	o := candidates{paths: "files"}
	if l.wantsCommand() {
		for _, command := range l.app.Commands {
			o.words = append(o.words, [2]string{command.Name, command.Usage})
		}
	}
	return o
}

var listedValues = regexp.MustCompile("`: ((?:\\w+, )*\\w+ or \\w+)")

// valuesOf goes by a flag's help: a list of values after the placeholder, as in
// "`METHOD`: key, position or content", or a placeholder that names a kind of path or a reader option.
func valuesOf(flag cli.DocGenerationFlag) candidates {
	if flag == nil {
		return wordsOnly(nil)
	}
	usage := flag.GetUsage()
	switch listed := listedValues.FindStringSubmatch(usage); {
	case listed != nil:
		return wordsOnly(strings.Split(strings.Replace(listed[1], " or ", ", ", 1), ", "))
	case strings.Contains(usage, "`NAME=VALUE`"):
		options := rowdiff.ConfigSchema().Properties["source"].Properties["options"]
		o := candidates{paths: "none", words: [][2]string{{"format=", "The format, in place of the one that the suffix points to."}}}
		for _, name := range options.PropertyOrder {
			o.words = append(o.words, [2]string{name + "=", options.Properties[name].Description})
		}
		return o
	case strings.Contains(usage, "`DIR`"):
		return candidates{paths: "folders"}
	case strings.Contains(usage, "`FILE`"), strings.Contains(usage, "`PATH`"):
		return candidates{paths: "files"}
	}
	return wordsOnly(nil)
}
