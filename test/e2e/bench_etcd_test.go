//go:build e2e && linux

package e2e

import (
	"slices"
	"strings"
	"time"
)

// secondsToVoting reads etcd's logs, from the last member's first line until the last one serves, which takes a quorum.
func (c *cluster) secondsToVoting() float64 {
	c.t.Helper()
	var started, serving []time.Time
	for _, m := range c.controlPlanes() {
		// The runtime puts the time before each line.
		stamps := strings.Fields(c.run(m, "sh", "-c",
			`cat /var/log/pods/kube-system_etcd-*/etcd/*.log | awk 'NR == 1 { print $1 } /ready to serve client requests/ { print $1; exit }'`))
		if len(stamps) != 2 {
			c.t.Fatalf("%s: etcd's log does not say when it began to serve", m.Name)
		}
		for i, times := range []*[]time.Time{&started, &serving} {
			stamp, err := time.Parse(time.RFC3339Nano, stamps[i])
			c.must(err)
			*times = append(*times, stamp)
		}
	}
	return slices.MaxFunc(serving, time.Time.Compare).Sub(slices.MaxFunc(started, time.Time.Compare)).Seconds()
}
