package machine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/plan"
)

// PrivateDir is in memory. What the steps put there is for root alone.
const PrivateDir = "/run/joinery/"

// RunScript runs a script of the user's under `sh -e`, and returns what it printed, but for what stdout
// takes. Neither its command line nor its error has its text or output, since those may hold secrets.
func (m Machine) RunScript(ctx context.Context, script plan.Hook, stdout io.Writer, env ...string) (string, error) {
	timeout := time.Duration(script.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it was killed after %s", timeout))
	defer cancel()
	output, err := m.Exec(ctx, command.Command{
		Args: []string{"/bin/sh", "-ec", `eval "unset JOINERY_SCRIPT; $JOINERY_SCRIPT"`},
		// systemd sets no HOME, without which the clouds' own programs fail. A later entry wins.
		Env:    slices.Concat([]string{"HOME=/root"}, os.Environ(), env, []string{"JOINERY_SCRIPT=" + script.Run}),
		Stdout: stdout,
	})
	return output, errors.Unwrap(err)
}

// KeepPrivately stores what a program of the user's printed, and returns where. It stays
// off the console, since it may hold secrets that the runner cannot recognise.
func (m Machine) KeepPrivately(name, output string) string {
	_ = m.Write(PrivateDir+name, m.Redactor.Redact(output), 0o600) // only an aid
	return PrivateDir + name
}
