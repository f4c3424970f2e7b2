package provision

import (
	"context"
	"fmt"
	"sync"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/render/userdata"
	"github.com/joinery/joinery/internal/spec"
)

// runners says how each architecture's runner gets to its hosts. None is loaded before a host needs it.
type runners map[string]func() (userdata.Runner, error)

func (a Access) newRunners(ctx context.Context, want spec.Runner) runners {
	all := runners{}
	for _, architecture := range spec.Architectures {
		all[architecture] = sync.OnceValues(func() (userdata.Runner, error) {
			pin, pinned := want.SHA256[architecture]
			if len(want.SHA256) > 0 && !pinned {
				return userdata.Runner{}, fmt.Errorf("the host is %s, and runner.sha256 pins no runner for that; add one", architecture)
			}
			if want.Delivery == spec.DeliveryPreinstalled {
				return userdata.Runner{Path: want.Path, SHA256: want.SHA256}, nil
			}
			binary, err := a.LoadRunner(ctx, architecture)
			if err != nil {
				return userdata.Runner{}, err
			}
			runner := userdata.Embed(want.Path, architecture, binary)
			if pinned && pin != runner.Embedded.SHA256 {
				return userdata.Runner{}, fmt.Errorf("the %s runner to upload has the SHA-256 %s, and runner.sha256 pins %s; "+
					"give the pinned one with --runner-dir, or change the pin", architecture, runner.Embedded.SHA256, pin)
			}
			return runner, nil
		})
	}
	return all
}

func (r runners) get(f *facts) (userdata.Runner, error) {
	load, ok := r[f.architecture]
	if !ok {
		return userdata.Runner{}, event.Fail(unsupportedHost, "there is no runner for "+f.architecture, "")
	}
	runner, err := load()
	if err != nil {
		return runner, event.Fail(runnerUnavailable, err.Error(), "")
	}
	return runner, nil
}

// outdated reports whether a host lacks the runner that would be uploaded.
func outdated(f *facts, runner userdata.Runner) bool {
	return runner.Embedded != nil && runner.Embedded.SHA256 != f.runnerSHA256
}
