package cli

import "github.com/urfave/cli/v2"

func sshCommands() []*cli.Command { return nil }
