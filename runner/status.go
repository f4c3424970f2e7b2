package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/plan"
)

// status prints where the runner stands. It succeeds whatever that is.
func (c cli) status(asJSON bool) error {
	status, err := c.readStatus()
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(c.stdout).Encode(status)
	}
	_, err = fmt.Fprintln(c.stdout, describe(status))
	return err
}

func describe(status event.Event) string {
	if status.Step == "" {
		return fmt.Sprintf("%s: %s", status.State, status.Text())
	}
	return fmt.Sprintf("%s: %s: %s", status.State, status.Step, status.Text())
}

// finalStatus reports whether there is nothing for the runner to do, and why.
func (c cli) finalStatus() (status event.Event, final bool) {
	if err := c.checkNotLeft(); err != nil {
		return stopped(err, "leave"), true
	}
	if err := c.host.CheckOriginal(); err != nil {
		return stopped(err, "guard"), true
	}
	return c.doneStatus()
}

func (c cli) doneStatus() (status event.Event, done bool) {
	return event.Event{State: event.Done, Message: strings.TrimSpace(c.host.Read(plan.DonePath))}, c.host.Exists(plan.DonePath)
}

func (c cli) readStatus() (status event.Event, err error) {
	if status, final := c.finalStatus(); final {
		return status, nil
	}
	data, err := os.ReadFile(c.host.Root + nodefile.Status)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !c.host.Exists(plan.Path):
		return status, errNoPlan
	case errors.Is(err, fs.ErrNotExist):
		return event.Event{State: event.Running, Message: "joinery.service has not started yet in this boot"}, nil
	case err != nil:
		return status, err
	}
	err = json.Unmarshal(data, &status)
	return status, err
}

func (c cli) writeStatus(status event.Event) error {
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	return c.host.Write(nodefile.Status, string(data)+"\n", 0o644)
}
