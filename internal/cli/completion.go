package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// completionScripts has the writer of each shell's script. A script holds no command or
// flag: it asks the program, and so stays right after an upgrade.
var completionScripts = map[string]func(*cobra.Command, io.Writer) error{
	"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
	"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
	"zsh":        (*cobra.Command).GenZshCompletion,
}

func shells() []string { return slices.Sorted(maps.Keys(completionScripts)) }

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the completion script for bash, zsh, fish or powershell",
		ArgsUsage: "SHELL",
		Description: `Put the line for your shell in its start-up file. bash needs the package bash-completion,
and zsh a call of compinit before it.

Examples:
   eval "$(joinery completion bash)"
   source <(joinery completion zsh)
   joinery completion fish | source
   joinery completion powershell | Out-String | Invoke-Expression`,
		Action: printCompletionScript,
	}
}

func printCompletionScript(c *cli.Context) error {
	if err := expectArguments(c, 1, 1); err != nil {
		return err
	}
	shell := c.Args().First()
	write, ok := completionScripts[shell]
	if !ok {
		return usageError{fmt.Errorf("unknown shell %q; %s", shell, yamldoc.Suggest(shell, shells()))}
	}
	return write(&cobra.Command{Use: c.App.Name}, c.App.Writer)
}
