package provision

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
)

// leaveReleased is for a preinstalled runner of the first release, which has neither
// --json nor --drained. Nothing else reads a runner's sentences.
func (r *resetRun) leaveReleased(ctx context.Context, ses *session, flags []string) (event.Event, error) {
	const complaintMark = "joinery-runner: "
	drained := slices.Index(flags, drainedFlag)
	if drained >= 0 {
		// With no kubeconfig, this cleans the machine alone.
		flags[drained] = "--force"
	}
	var last string
	exit, err := r.execLeave(ctx, ses, slices.Compact(flags), func(line string) {
		if news, ok := strings.CutPrefix(line, "joinery: "); !ok && !strings.HasPrefix(last, complaintMark) {
			last = line
		} else if step, message, cut := strings.Cut(news, ": "); ok && cut && (drained < 0 || step != "check") {
			ses.progress(step, message)
		}
	})
	if err != nil || exit == 0 {
		return event.Event{State: event.Done, Message: last}, err
	}
	cause, advice, _ := strings.Cut(strings.TrimPrefix(last, complaintMark), "; ")
	return event.Event{}, event.Fail(runnerFailed, cmp.Or(cause, "the runner failed, and did not say why"), advice)
}
