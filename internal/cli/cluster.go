package cli

import "github.com/urfave/cli/v2"

func clusterCommands() []*cli.Command { return nil }
