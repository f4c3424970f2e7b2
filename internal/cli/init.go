package cli

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/internal/spec/platform"
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/templates"
)

const platformFlag = "platform"

func initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "print a commented starter spec",
		Description: `Examples:
   joinery init > cluster.yaml
   joinery init --platform aws > cluster.yaml`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: platformFlag, Value: platform.Default, Usage: "start from `PLATFORM`"}},
		Action: printStarter,
	}
}

func printStarter(c *cli.Context) error {
	if err := expectArguments(c, 0, 0); err != nil {
		return err
	}
	name := c.String(platformFlag)
	target, ok := platform.Lookup(name)
	if !ok {
		return usageError{fmt.Errorf("unknown platform %q; %s", name, yamldoc.Suggest(name, platform.Names()))}
	}
	text, err := templates.Starter{Platform: name, Platforms: platform.Names(), Limited: target.Limit > 0, External: target.External}.Render()
	if err != nil {
		return err
	}
	_, err = io.WriteString(c.App.Writer, text)
	return err
}
