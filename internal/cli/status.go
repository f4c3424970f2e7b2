package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/status"
)

const (
	readyFlag      = "ready"
	allowExtraFlag = "allow-extra"
	waitLimitFlag  = "timeout"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "compare the cluster with the spec, and explain what is missing",
		ArgsUsage: "SPEC",
		Description: `Exits 0 if it could look, whatever it saw. To test for a match, use wait.

Examples:
   joinery status cluster.yaml
   joinery status cluster.yaml --json | jq -r '.machines[] | select(.problem) | .name'`,
		Flags:  matchOptions(),
		Action: showStatus,
	}
}

func waitCommand() *cli.Command {
	return &cli.Command{
		Name:      "wait",
		Usage:     "block until the cluster matches the spec",
		ArgsUsage: "SPEC",
		Description: `The API need not be up yet. When time runs out it says why, and exits 1.

Examples:
   terraform apply && joinery wait cluster.yaml --endpoint "$(terraform output -raw endpoint)"
   joinery wait cluster.yaml --ready --timeout 30m`,
		Flags:  matchOptions(&cli.StringFlag{Name: waitLimitFlag, Usage: "give up after `TIME`, or never", Value: "20m"}),
		Action: awaitMatch,
	}
}

func matchOptions(own ...cli.Flag) []cli.Flag {
	return clusterOptions(append(own,
		&cli.BoolFlag{Name: readyFlag, Usage: "count only Nodes that are Ready, which takes a pod network", DisableDefaultText: true},
		&cli.BoolFlag{Name: allowExtraFlag, Usage: "accept more Nodes than the spec has, as with an autoscaler", DisableDefaultText: true},
		jsonOption(),
	)...)
}

func clusterLook(c *cli.Context) (func(context.Context) status.Report, error) {
	t, api, err := connectCluster(c, 1)
	if err != nil {
		return nil, err
	}
	options := status.Options{Ready: c.Bool(readyFlag), AllowExtra: c.Bool(allowExtraFlag)}
	return func(ctx context.Context) status.Report { return status.Look(ctx, api, t.spec, options) }, nil
}

func showStatus(c *cli.Context) error {
	look, err := clusterLook(c)
	if err != nil {
		return err
	}
	report := look(c.Context)
	if report.Reachable || c.Bool(jsonFlag) {
		err = printReport(c, report)
	}
	if !report.Reachable {
		return errors.New(report.Problems[0])
	}
	return err
}

func awaitMatch(c *cli.Context) error {
	limit, err := durationValue(c, waitLimitFlag, true)
	if err != nil {
		return err
	}
	look, err := clusterLook(c)
	if err != nil {
		return err
	}
	ctx, began := c.Context, time.Now()
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	report := status.Wait(ctx, look, func(news string) { notef(c, "%s: %s", time.Since(began).Round(time.Second), news) })
	if err := printReport(c, report); err != nil || report.Matches {
		return err
	}
	return fmt.Errorf("gave up after %s: %s", c.String(waitLimitFlag), report.Diagnosis())
}

func printReport(c *cli.Context, report status.Report) error {
	if c.Bool(jsonFlag) {
		return printJSON(c, report)
	}
	return report.Print(c.App.Writer, display.InColour(c.App.Writer))
}
