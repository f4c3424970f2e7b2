package cli

import (
	"bytes"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/internal/spec/specschema"
)

func schemaCommand() *cli.Command {
	return &cli.Command{
		Name:  "schema",
		Usage: "print the spec's JSON Schema, for editors",
		Description: `The first line of the starter spec points editors to joinery.schema.json in the spec's folder.

Example: joinery schema --out joinery.schema.json`,
		// A redirection in Windows PowerShell writes UTF-16, which editors do not take for a schema.
		Flags:  []cli.Flag{&cli.StringFlag{Name: outFlag, Usage: "write to `FILE`", DefaultText: "standard output"}},
		Action: printSchema,
	}
}

func printSchema(c *cli.Context) error {
	if err := expectArguments(c, 0, 0); err != nil {
		return err
	}
	switch path := c.String(outFlag); {
	case !c.IsSet(outFlag) || path == stdinName:
		return printJSON(c, specschema.New())
	case path == "":
		return usagef(c, "--%s is empty", outFlag)
	default:
		var text bytes.Buffer
		if err := writeJSON(&text, specschema.New()); err != nil {
			return err
		}
		return os.WriteFile(path, text.Bytes(), 0o644)
	}
}
