package provision

import (
	"cmp"
	"context"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/ssh/sshconn"
)

// follow reports the runner's news until it is done or has stopped. It only reads.
func (c *Cluster) follow(ctx context.Context, ses *session) error {
	ended := false
	onLine := func(line string) {
		key, value, _ := parseLine(line)
		if key == "absent" {
			ses.relay(event.Event{
				State: event.Running, Step: "start", Kind: event.Waiting, Reason: runnerUnavailable,
				Message: "waiting for a program at " + c.spec.Runner.Path, Advice: "install the file from `joinery runner export` there",
			})
		} else if e, ok := parseEvent(value); ok && key == "status" {
			if e.State == event.Running {
				e.Step = cmp.Or(e.Step, "start")
			}
			ses.relay(e)
			ended = e.State.Final()
		}
	}
	err := ses.do(ctx, func(conn *sshconn.Conn) error {
		if err := conn.Run(ctx, c.script("follow"), onLine); !ended {
			return err
		}
		return nil
	})
	if err == nil && !ended {
		return event.Fail(runnerFailed, "the runner's status cannot be read", "see `joinery-runner status` on the host")
	}
	return err
}
