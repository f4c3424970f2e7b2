package provision

import (
	"fmt"
	"slices"

	"github.com/joinery/joinery/internal/spec"
)

// Caveats lists what in the spec means less over SSH than it does in userdata.
func (c *Cluster) Caveats() (caveats []string) {
	s := c.spec
	note := func(applies bool, format string, args ...any) {
		if applies {
			caveats = append(caveats, fmt.Sprintf(format, args...))
		}
	}
	cloudConfig := len(s.ControlPlane.Hosts) > 0 && s.ControlPlane.CloudConfigText != "" ||
		slices.ContainsFunc(s.Workers, func(pool spec.Pool) bool { return len(pool.Hosts) > 0 && pool.CloudConfigText != "" })
	note(cloudConfig, "cloudConfig is for cloud-init, so apply does not carry it out; hooks.before runs on every host")
	note(len(s.Outscale.Tags) > 0, "outscale.tags are for userdata, so apply does not set them")
	note(len(s.Runner.URLs) > 0 && s.Runner.Delivery != spec.DeliveryPreinstalled, "apply uploads the runner, and does not use runner.urls")
	note(s.SecretsFrom != spec.SecretsFrom{}, "under secretsFrom apply uploads no keys for that role; its hosts wait for the file or the command")
	note(len(s.ControlPlane.Hosts) == 0, "controlPlane lists no hosts, so apply only joins workers to a cluster that is founded by other means")
	for _, pool := range s.Workers {
		note(len(pool.Hosts) == 0 && pool.Count > 0, "the pool %s lists no hosts, so apply leaves it out", pool.Name)
	}
	return caveats
}
