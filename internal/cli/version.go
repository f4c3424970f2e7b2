package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/internal/version"
)

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version",
		Description: "Example: joinery version",
		Action: func(c *cli.Context) error {
			if err := expectArguments(c, 0, 0); err != nil {
				return err
			}
			_, err := fmt.Fprintln(c.App.Writer, "joinery", version.Number)
			return err
		},
	}
}
