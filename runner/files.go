package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/plan"
)

// files are the runner's own, on the node. Package nodefile says what each holds.
type files struct {
	plan, endpoint, journal, done, grant string
	leaving, left, bar                   string
	status, waiter, mutex                string
}

var nodeFiles = files{
	plan:     plan.Path,
	endpoint: plan.EndpointPath,
	journal:  nodefile.Journal,
	done:     plan.DonePath,
	grant:    nodefile.Grant,
	leaving:  nodefile.Leaving,
	left:     nodefile.Left,
	bar:      nodefile.Bar,
	status:   nodefile.Status,
	waiter:   nodefile.Waiter,
	mutex:    nodefile.Mutex,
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
