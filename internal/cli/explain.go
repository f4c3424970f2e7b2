package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/runner/failure"
)

const maxLogSize = 256 << 20

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "say why a kubeadm, cloud-init or runner log failed",
		ArgsUsage: "[LOG]",
		Description: `Examples:
   journalctl -u joinery | joinery explain
   joinery explain /var/log/cloud-init-output.log --json`,
		Flags:  []cli.Flag{jsonOption()},
		Action: explain,
	}
}

func explain(c *cli.Context) error {
	if err := expectArguments(c, 0, 1); err != nil {
		return err
	}
	log, err := readInput(c, cmp.Or(c.Args().First(), stdinName), maxLogSize)
	if err != nil {
		return err
	}
	if len(log) > maxLogSize {
		return fmt.Errorf("the log is larger than the limit of %d MiB; pass its end, with tail", maxLogSize>>20)
	}
	diagnosis := failure.Classify(string(log))
	if c.Bool(jsonFlag) {
		return printJSON(c, diagnosis)
	}
	_, err = io.WriteString(c.App.Writer, describeDiagnosis(diagnosis))
	return err
}

func describeDiagnosis(d failure.Diagnosis) string {
	if d.Cause == "" {
		return "The log shows no failure, or ends in success.\n"
	}
	var text strings.Builder
	if !d.Known {
		text.WriteString("This failure is not one that joinery knows.\n")
	}
	for _, row := range [][2]string{{"Phase:", d.Phase}, {"Cause:", d.Cause}, {"Reason:", d.Reason}, {"Action:", string(d.Action)}, {"Advice:", d.Advice}} {
		if row[1] != "" {
			fmt.Fprintf(&text, "%-8s%s\n", row[0], row[1])
		}
	}
	return text.String()
}
