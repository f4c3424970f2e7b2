package setup

import (
	"slices"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/ops"
)

// knownHosts keeps control planes off the balancer wherever another way is known.
func knownHosts(e ops.Env) func() ([]string, string) {
	return func() (hosts []string, endpoint string) {
		state := e.Journal.State()
		switch {
		case e.Founds():
			hosts = []string{state.Address}
			for _, member := range state.Vote.Record.Members {
				hosts = append(hosts, member.Address)
			}
			return hosts, ""
		case !e.ControlPlane():
			return nil, e.Plan.Endpoint
		case e.Host.Kubernetes.HasEtcd() || !e.RunsEtcd() && e.Journal.Passed(journal.KubeletStart):
			hosts = append(hosts, state.Address)
		}
		return slices.Concat(hosts, state.Peers, e.Plan.ControlPlane.Addresses), e.Plan.Endpoint
	}
}
