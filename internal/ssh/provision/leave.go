package provision

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/ssh/sshconn"
)

const (
	// drainedFlag has a worker's runner stop and clean the machine, and leave its Node to reset.
	drainedFlag = "--drained"
	exitUsage   = 2
)

// remove takes one host out.
func (r *resetRun) remove(ctx context.Context, ses *session, destroy bool) {
	f := r.facts[ses.host]
	outcome := event.Event{State: display.Planned}
	var err error
	switch {
	case r.DryRun && f.cloned:
		outcome.Message = "would be cleaned, and the machine that it is a clone of would stay"
	case r.DryRun && destroy:
		outcome.Message = "would leave and be cleaned, and the cluster would end"
	case r.DryRun:
		outcome.Message = "would be drained, taken out of the cluster and cleaned"
	case !f.hasPlan() && !f.leaving && f.pending == nil:
		outcome = event.Event{State: event.Done, Message: "it is no longer chosen to found the cluster"}
		err = ses.run(ctx, r.script("unmark-founder"))
	default:
		if err = r.renewRunner(ctx, ses, f); err != nil {
			break
		}
		if f.runsControlPlane(ses.host) {
			outcome, err = r.leave(ctx, ses, false, destroy)
		} else {
			outcome, err = r.removeWorker(ctx, ses)
		}
	}
	if err != nil {
		ses.fail(ctx, err)
		return
	}
	ses.relay(outcome)
}

// renewRunner is for a host whose runner is from before `leave`, or has other flags.
// It also finds out whether the connection has outlasted the wait for this host's turn.
func (r *resetRun) renewRunner(ctx context.Context, ses *session, f *facts) error {
	runner, err := r.runners.get(f)
	if err != nil {
		return err
	}
	if !outdated(f, runner) {
		return ses.run(ctx, ":")
	}
	ses.progress("upload", "sending the runner for "+f.architecture)
	return ses.run(ctx, r.script("replace-runner", variable{"packed", runner.Embedded.Packed()}, variable{"sha256", runner.Embedded.SHA256}))
}

// leave runs `joinery-runner leave`, and returns its last event if that is [event.Done].
func (r *resetRun) leave(ctx context.Context, ses *session, drained, destroy bool) (event.Event, error) {
	flags := []string{"--yes"}
	if drained {
		flags = append(flags, drainedFlag)
	}
	if r.Force {
		flags = append(flags, "--force")
	}
	if destroy {
		flags = append(flags, "--destroy-cluster")
	}
	if r.StepLimit > 0 {
		flags = append(flags, "--timeout", r.StepLimit.String())
	}

	ses.relay(event.Event{State: event.Running, Step: "leave", Message: "started", Kind: event.Started})
	var last event.Event
	var text string
	exit, err := r.execLeave(ctx, ses, append([]string{"--json"}, flags...), func(line string) {
		e, ok := parseEvent(line)
		if !ok {
			text = line
		} else if last = e; !e.State.Final() {
			ses.relay(e)
		}
	})
	switch {
	case err != nil:
		return last, err
	case exit == exitUsage && last.State == "":
		return r.leaveReleased(ctx, ses, flags)
	case exit == 0 && last.State == event.Done:
		return last, nil
	case last.State == event.Stopped:
		ses.last.Step = cmp.Or(last.Step, ses.last.Step)
		return last, &event.Error{Event: last}
	}
	return last, event.Fail(runnerFailed, strings.TrimSuffix(fmt.Sprintf("the runner ended with status %d: %s", exit, text), ": "), "run reset again")
}

// execLeave does not start again on a new connection, since the first may still be at work.
func (r *resetRun) execLeave(ctx context.Context, ses *session, flags []string, onLine func(string)) (exit int, err error) {
	exit = -1
	err = ses.conn.Run(ctx, r.script("leave", variable{"flags", strings.Join(flags, " ")}), func(line string) {
		key, value, _ := parseLine(line)
		if status, err := strconv.Atoi(value); key == "exit" && err == nil {
			exit = status
		} else if key == "line" && value != "" {
			onLine(value)
		}
	})
	switch {
	case exit >= 0:
		return exit, nil
	case err == nil:
		return exit, event.Fail(runnerFailed, "the runner's answer was lost", "run reset again")
	}
	fault := *sshconn.AsFault(err)
	fault.Advice = "the host goes on leaving; run reset again to see how that ended"
	return exit, &fault
}

// parseEvent reads a line of a runner's JSON. A host cannot give itself a state that only this side may.
func parseEvent(line string) (e event.Event, ok bool) {
	err := json.Unmarshal([]byte(line), &e)
	return e, err == nil && (e.State.Final() || e.State == event.Running || e.State == event.Stalled)
}
