package runner

import (
	"errors"
	"fmt"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
)

// allowFounding grants the authority to found, and ends the wait for the endpoint. It does not skip the search for an existing cluster.
func (c cli) allowFounding() error {
	p, err := c.readPlan()
	if err != nil {
		return err
	}
	if !p.MayFound() {
		return fmt.Errorf("this machine's role is %s; only one with first-control-plane.userdata can found a cluster", p.Role)
	}
	j, err := journal.Open(c.host.Root + nodefile.Journal)
	if err != nil {
		return err
	}
	switch state := j.State(); {
	case state.Decision == journal.Found:
		if err = c.host.Write(nodefile.FoundNow, "\n", 0o644); err == nil {
			_, err = fmt.Fprintln(c.stdout, "this machine has already decided to found cluster", p.Cluster)
		}
		return err
	case state.Decision == journal.Join || state.ClusterUID != "":
		return errors.New("this machine has seen that the cluster exists, and will not found a second one")
	}
	if err := errors.Join(c.host.Write(nodefile.MayFound, p.Cluster+"\n", 0o644), c.host.Write(nodefile.FoundNow, "\n", 0o644)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.stdout, "this machine may now found cluster %s, unless it finds that it exists\n", p.Cluster)
	return err
}
