package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/joinery/joinery/runner/internal/steps"
	"github.com/joinery/joinery/runner/plan"
)

// files are the runner's own, on the node.
type files struct {
	plan, endpoint, journal, done, grant string
	// leaving exists while the machine leaves. left and bar outlast that; see leavemarks.go.
	leaving, left, bar string
	// These are under /run: they describe this boot, and can be written when the disk is full.
	status, waiter, mutex string
}

var nodeFiles = files{
	plan:     plan.Path,
	endpoint: plan.EndpointPath,
	journal:  "/var/lib/joinery/journal.json",
	done:     plan.DonePath,
	grant:    steps.GrantPath,
	leaving:  "/var/lib/joinery/leaving",
	left:     "/var/lib/joinery/left",
	bar:      "/var/lib/joinery/may-not-found",
	status:   "/run/joinery/status.json",
	waiter:   steps.WaiterPath,
	mutex:    "/run/joinery/running",
}

func (f files) readPlan() (*plan.Plan, error) {
	data, err := os.ReadFile(f.plan)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, f.noPlan()
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; run this as root", err)
	case err != nil:
		return nil, err
	}
	p, err := plan.Parse(data)
	if err != nil {
		return nil, err
	}
	return p, f.applyBar(p)
}

func (f files) noPlan() error {
	return fmt.Errorf("there is no plan at %s; boot this machine with userdata from `joinery generate`", f.plan)
}
