package cli

import (
	"encoding/json"
	"io"

	"github.com/urfave/cli/v2"
)

// The flags that several commands share.
const (
	endpointFlag  = "endpoint"
	jsonFlag      = "json"
	outFlag       = "out"
	runnerDirFlag = "runner-dir"
	strictFlag    = "strict"
)

func jsonOption() cli.Flag {
	return &cli.BoolFlag{Name: jsonFlag, Usage: "print the result as JSON", DisableDefaultText: true}
}

func strictOption() cli.Flag {
	return &cli.BoolFlag{Name: strictFlag, Usage: "treat the spec's warnings as errors", DisableDefaultText: true}
}

func endpointOption() cli.Flag {
	return &cli.StringFlag{Name: endpointFlag, Usage: "use `HOST:PORT` in place of the spec's endpoint"}
}

func outOption() cli.Flag {
	return &cli.StringFlag{Name: outFlag, Usage: "write to `DIR` (required)"}
}

func runnerDirOption() cli.Flag {
	return &cli.StringFlag{Name: runnerDirFlag, EnvVars: []string{"JOINERY_RUNNER_DIR"}, Usage: "take joinery-runner-linux-<architecture> from `DIR`"}
}

func outDir(c *cli.Context) (string, error) {
	if c.String(outFlag) == "" {
		return "", usagef(c, "--out DIR is missing")
	}
	return c.String(outFlag), nil
}

func printJSON(c *cli.Context, result any) error { return writeJSON(c.App.Writer, result) }

func writeJSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
