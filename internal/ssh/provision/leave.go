package provision

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/secrets/kubeconfig"
	"github.com/joinery/joinery/internal/ssh/sshconn"
)

// leave runs `joinery-runner leave` on one host.
func (r *removal) leave(ctx context.Context, l *link, destroy bool) {
	f := r.facts[l.host]
	var err error
	switch {
	case r.DryRun && destroy:
		l.report(display.Planned, "", "would leave and be cleaned, and the cluster would end", "")
	case r.DryRun:
		l.report(display.Planned, "", "would be drained, taken out of the cluster and cleaned", "")
	case !f.hasPlan() && !f.leaving:
		if err = l.run(ctx, r.script("ungrant")); err == nil {
			l.report(display.Done, "", "it is no longer chosen to found the cluster", "")
		}
	default:
		if err = r.renewRunner(ctx, l, f); err == nil {
			err = r.runLeave(ctx, l, f, destroy)
		}
	}
	if err != nil {
		l.fail(ctx, err)
	}
}

// renewRunner is for a host whose runner is from before `leave`, or has other flags.
// It also finds out whether the connection has outlasted the wait for this host's turn.
func (r *removal) renewRunner(ctx context.Context, l *link, f *facts) error {
	runner, err := r.runners.get(f)
	if err != nil {
		return err
	}
	if !outdated(f, runner) {
		return l.run(ctx, ":")
	}
	l.say("upload", "sending the runner for "+f.architecture)
	return l.run(ctx, r.script("replace-runner", variable{"packed", runner.Embedded.Packed()}, variable{"sha256", runner.Embedded.SHA256}))
}

// runLeave does not start again on a new connection, since the first may still be at work.
func (r *removal) runLeave(ctx context.Context, l *link, f *facts, destroy bool) error {
	flags, credentials := "--yes", ""
	if !f.isControlPlane() {
		admin, err := kubeconfig.Mint(r.keys, kubeconfig.Options{Endpoint: r.spec.Endpoint, Lifetime: 15*time.Minute + 3*r.StepLimit}, time.Now())
		if err != nil {
			return err
		}
		text, err := admin.Marshal()
		if err != nil {
			return err
		}
		flags, credentials = flags+" --kubeconfig -", string(text)
	}
	if r.Force {
		flags += " --force"
	}
	if destroy {
		flags += " --destroy-cluster"
	}
	if r.StepLimit > 0 {
		flags += " --timeout " + r.StepLimit.String()
	}

	l.say("leave", "started")
	var lastWord, exit string
	err := l.conn.Run(ctx, r.script("leave", variable{"flags", flags}, variable{"kubeconfig", credentials}), func(line string) {
		switch key, value, _ := said(line); {
		case key == "exit":
			exit = value
		case key != "line" || value == "":
		case strings.HasPrefix(value, "joinery: "):
			if step, message, ok := strings.Cut(strings.TrimPrefix(value, "joinery: "), ": "); ok {
				l.say(step, message)
			}
		case !strings.HasPrefix(lastWord, complaintMark):
			lastWord = value
		}
	})
	switch {
	case exit == "0":
		l.report(display.Done, "", lastWord, "")
		return nil
	case exit != "":
		cause, advice, _ := strings.Cut(strings.TrimPrefix(lastWord, complaintMark), "; ")
		if cause == "" {
			cause = "the runner ended with status " + exit
		}
		return &sshconn.Fault{Cause: cause, Advice: advice}
	case err == nil:
		return errors.New("the runner's answer was lost; run reset again")
	}
	fault := *sshconn.AsFault(err)
	fault.Advice = "the host goes on leaving; run reset again to see how that ended"
	return &fault
}

// complaintMark starts the line in which the runner says why it failed.
const complaintMark = "joinery-runner: "
