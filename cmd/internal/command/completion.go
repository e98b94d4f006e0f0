package command

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rowdiff/rowdiff/cmd/internal/completion"
)

func (v *invocation) completionCommand() *cli.Command {
	shells := completion.Shells()
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in a shell",
		UsageText: "rowdiff completion " + strings.Join(shells, "|"),
		ArgsUsage: strings.Join(shells, "|"),
		Description: `Add one of these lines to the shell's start-up file:
  eval "$(rowdiff completion bash)"     in ~/.bashrc
  eval "$(rowdiff completion zsh)"      in ~/.zshrc, after compinit
  rowdiff completion fish | source      in ~/.config/fish/config.fish`,
		Action: func(c *cli.Context) error {
			script, known := completion.Script(c.Args().First())
			if !known || c.NArg() != 1 {
				return usagef("completion takes one of %s", strings.Join(shells, ", "))
			}
			return v.print(script)
		},
	}
}
