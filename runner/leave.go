package runner

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine/console"
	"github.com/joinery/joinery/runner/internal/leave"
	"github.com/joinery/joinery/runner/internal/steps"
	"github.com/joinery/joinery/runner/plan"
)

// service is joinery.service.
type service interface {
	Property(ctx context.Context, name string) (string, error)
	Do(ctx context.Context, verb string) error
}

// oneLine puts all of a failure on the last line, where `joinery reset` looks for it.
func oneLine(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; "))
}

// leave takes the machine out of its cluster.
func (c cli) leave(ctx context.Context, flags leaveFlags) error {
	admin, err := c.readAdmin(ctx, flags.kubeconfig)
	if err != nil {
		return err
	}
	f := c.files
	if _, err := os.Stat(f.plan); f.hasLeft() || errors.Is(err, fs.ErrNotExist) && !exists(f.journal) && !exists(f.done) {
		if err := f.forget(); err != nil {
			return fmt.Errorf("%w; run this as root", err)
		}
		_, err := fmt.Fprintln(c.stdout, "there is nothing to leave: Joinery has this machine in no cluster")
		return err
	}
	// A plan that cannot be read has built nothing, unless the journal says otherwise.
	p, planErr := f.readPlan()
	if errors.Is(planErr, fs.ErrPermission) || !exists(f.plan) {
		return planErr
	}
	what := "its cluster"
	if planErr == nil {
		what = "cluster " + p.Cluster
	}
	if !flags.yes {
		question := "Evict this machine's pods, take it out of " + what + " and delete its keys?"
		if flags.DestroyCluster {
			question += " The cluster may end with it."
		}
		if err := c.confirm(ctx, question); err != nil {
			return err
		}
	}

	err = c.withRunnerStopped(ctx, func(j *journal.Journal) error {
		switch {
		case exists(f.done) && !steps.Built(j):
			return fmt.Errorf("%s is missing, and without it the runner cannot tell what it has done here; restore it", f.journal)
		case planErr != nil && steps.Built(j):
			return planErr
		case planErr == nil:
			if err := c.depart(ctx, p, j, admin, flags.Options); err != nil {
				return err
			}
		}
		_ = c.service.Do(ctx, "disable") // it would only say that the machine has left
		if err := f.markLeft(p); err != nil {
			return err
		}
		return f.forget()
	})
	if err == nil {
		_, err = fmt.Fprintln(c.stdout, "this machine has left "+what)
	}
	return err
}

func (c cli) depart(ctx context.Context, p *plan.Plan, j *journal.Journal, admin *tls.Certificate, options leave.Options) error {
	redactor := redact.NewRedactor(p.Secrets.WorkerToken)
	endpointErr := c.files.fillEndpoint(p)
	node, err := steps.New(ctx, p, j, console.New(c.stderr, redactor), redactor)
	switch err = errors.Join(endpointErr, err); {
	case err == nil && steps.Built(j):
		return node.Leave(ctx, admin, options)
	case err == nil:
		return node.Abandon(ctx)
	case steps.Built(j):
		return err
	default:
		return nil // every run has stopped on the same error, before its first step
	}
}

// withRunnerStopped keeps the runner off the machine during work, across reboots. If
// work fails while there is still a way back, a runner that was at work goes on.
func (c cli) withRunnerStopped(ctx context.Context, work func(*journal.Journal) error) error {
	state, err := c.service.Property(ctx, "ActiveState")
	if err != nil {
		return err
	}
	running := state == "active" || state == "activating" || state == "deactivating"
	if running {
		if err := c.service.Do(ctx, "stop"); err != nil {
			return err
		}
	}
	mutex, err := c.files.runAlone()
	if err != nil {
		return err
	}
	defer mutex.Close()

	resumed := exists(c.files.leaving)
	j, err := journal.Open(c.files.journal)
	if err != nil {
		return err
	}
	if err = atomicfile.Ensure(c.files.leaving, []byte("\n"), 0o644); err == nil {
		err = work(j)
	}
	if err == nil || j.Passed(leave.Committed) || c.files.hasLeft() {
		return err
	}
	err = errors.Join(err, leave.Remove(c.files.leaving), mutex.Close())
	if running || resumed && !exists(c.files.done) {
		err = errors.Join(err, c.service.Do(context.WithoutCancel(ctx), "start"))
	}
	return err
}
