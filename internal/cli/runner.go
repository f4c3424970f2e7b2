package cli

import (
	"crypto/sha256"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/internal/render/outdir"
	"github.com/joinery/joinery/internal/render/runnerbin"
	"github.com/joinery/joinery/internal/spec"
)

const checksumsName = "joinery-runner.sha256"

func runnerCommand() *cli.Command {
	return &cli.Command{
		Name:        "runner",
		Usage:       "work with the program that runs on each node",
		Description: "Example: joinery runner export --out runners",
		Action:      chooseCommand,
		Subcommands: []*cli.Command{{
			Name:        "export",
			Usage:       "write the runner for each architecture, and their checksums",
			Description: "Example: joinery runner export --out runners",
			Flags:       []cli.Flag{outOption(), runnerDirOption()},
			Action:      exportRunners,
		}},
	}
}

func exportRunners(c *cli.Context) error {
	if err := expectArguments(c, 0, 0); err != nil {
		return err
	}
	dir, err := outDir(c)
	if err != nil {
		return err
	}
	runners, err := runnerbin.Load(c.Context, c.String(runnerDirFlag), spec.Architectures, c.App.ErrWriter)
	if err != nil {
		return err
	}
	var changes []outdir.Change
	var checksums []byte
	for _, architecture := range spec.Architectures {
		name, binary := runnerbin.FileName(architecture), runners[architecture]
		changes = append(changes, outdir.Change{Name: name, Data: binary, Mode: 0o755})
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(binary), name)
	}
	if err := outdir.Apply(dir, append(changes, outdir.Change{Name: checksumsName, Data: checksums, Mode: 0o644})); err != nil {
		return err
	}
	_, err = c.App.Writer.Write(checksums)
	return err
}
