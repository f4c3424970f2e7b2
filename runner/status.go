package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/runner/internal/engine"
)

// status prints where the runner stands. It succeeds whatever that is.
func (c cli) status(asJSON bool) error {
	status, err := c.files.readStatus()
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(c.stdout).Encode(status)
	}
	_, err = fmt.Fprintln(c.stdout, describe(status))
	return err
}

func describe(status engine.Status) string {
	text := string(status.State) + ": "
	if status.Step != "" {
		text += status.Step + ": "
	}
	text += status.Message
	if status.Advice != "" {
		text += "; " + status.Advice
	}
	return text
}

func (f files) doneStatus() (status engine.Status, done bool) {
	outcome, err := os.ReadFile(f.done)
	return engine.Status{State: engine.StateDone, Message: strings.TrimSpace(string(outcome))}, err == nil
}

func (f files) readStatus() (engine.Status, error) {
	if status, ok := f.leaveStatus(); ok {
		return status, nil
	}
	if status, done := f.doneStatus(); done {
		return status, nil
	}
	data, err := os.ReadFile(f.status)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(f.plan); errors.Is(err, fs.ErrNotExist) {
			return engine.Status{}, f.noPlan()
		}
		return engine.Status{State: engine.StateRunning, Message: "joinery.service has not started yet in this boot"}, nil
	}
	var status engine.Status
	if err == nil {
		err = json.Unmarshal(data, &status)
	}
	return status, err
}

func (f files) writeStatus(status engine.Status) error {
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	return atomicfile.Ensure(f.status, append(data, '\n'), 0o644)
}
