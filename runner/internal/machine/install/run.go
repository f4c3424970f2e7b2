package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/failure"
	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/internal/machine/download"
	"github.com/joinery/joinery/runner/internal/machine/logfile"
)

const (
	logFile    = "/var/log/joinery/packages.log"
	maxLogSize = 4 << 20
)

// unattended keeps programs from asking, from translating, and from restarting services, the runner among them.
var unattended = []string{"LC_ALL=C", "DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1", "APT_LISTCHANGES_FRONTEND=none"}

// run gives a package manager the proxy through its environment, which only root can read.
func (i *Installer) run(ctx context.Context, args ...string) (string, error) {
	env := slices.Concat(os.Environ(), unattended, download.Environment(proxyFor(i.Host)))
	output, err := i.Exec(ctx, command.Command{Args: args, Env: env})
	var redactor redact.Redactor
	redactor.HideCredentials(i.Host.Proxy.URL)
	shown := redactor.Redact(output)
	if args[0] != "dpkg-query" || err != nil {
		logfile.Append(i.Root+logFile, maxLogSize, fmt.Sprintf("%s $ %s\n%s\n", time.Now().UTC().Format(time.RFC3339), strings.Join(args, " "), shown))
	}
	if err != nil {
		return output, &toolError{explain(cmp.Or(shown, err.Error())), shown}
	}
	return output, nil
}

// toolError is a failed attempt, with the words that it was told from.
type toolError struct {
	error
	output string
}

func (e *toolError) Unwrap() error { return e.error }

// explain never stops the runner: a mirror or a package can be put right while it waits.
func explain(output string) error {
	diagnosis := failure.Classify(output)
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if !diagnosis.Known {
		return event.Fail("PackageManagerFailed", "the package manager says: "+cmp.Or(diagnosis.Cause, lines[len(lines)-1]), "see "+logFile)
	}
	return event.Fail(event.Reason(diagnosis.Reason), diagnosis.Cause, diagnosis.Advice+" See "+logFile+".")
}
