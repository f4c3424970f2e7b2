package command

import (
	"context"
	"fmt"
	"os"
	"time"
)

// Script returns a command that runs a user's script under `sh -e`. Its text stays
// off the command line, since it may hold secrets.
func Script(text string, env ...string) Command {
	// systemd sets no HOME, without which the clouds' own programs fail. A later entry wins.
	all := append([]string{"HOME=/root"}, os.Environ()...)
	return Command{
		Args: []string{"/bin/sh", "-ec", `eval "unset JOINERY_SCRIPT; $JOINERY_SCRIPT"`},
		Env:  append(append(all, env...), "JOINERY_SCRIPT="+text),
	}
}

// RunFor is like Run, and kills the program after the timeout.
func (c Command) RunFor(ctx context.Context, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it was killed after %s", timeout))
	defer cancel()
	return c.Run(ctx)
}
