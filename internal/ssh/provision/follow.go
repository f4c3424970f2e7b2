package provision

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/ssh/sshconn"
)

// runnerStatus is what `joinery-runner status --json` prints.
type runnerStatus struct{ State, Step, Message, Advice string }

var runnerStates = map[string]display.State{
	"running": display.Running, "stalled": display.Stalled, "stopped": display.Failed, "done": display.Done,
}

// follow reports the runner's news until it is done or has stopped. It only reads.
func (c *Cluster) follow(ctx context.Context, l *link) error {
	ended := false
	onLine := func(line string) {
		var status runnerStatus
		switch key, value, _ := said(line); {
		case key == "absent":
			l.report(display.Running, "start", "waiting for a program at "+c.spec.Runner.Path, "install the file from `joinery runner export` there")
		case key != "status" || json.Unmarshal([]byte(value), &status) != nil || runnerStates[status.State] == "":
		case status.State == "running" && status.Step == "":
			l.say("start", status.Message)
		default:
			l.report(runnerStates[status.State], status.Step, status.Message, status.Advice)
			ended = status.State == "done" || status.State == "stopped"
		}
	}
	err := l.do(ctx, func(conn *sshconn.Conn) error {
		if err := conn.Run(ctx, c.script("follow"), onLine); !ended {
			return err
		}
		return nil
	})
	if err == nil && !ended {
		return errors.New("the runner's status cannot be read; see `joinery-runner status` on the host")
	}
	return err
}
