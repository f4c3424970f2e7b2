//go:build e2e && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const (
	statusPath = "/run/joinery/status.json"
	doneLimit  = 5 * time.Minute
)

// cluster is the machines that one spec asks for.
type cluster struct {
	*bench
	spec  userdata.Spec
	nodes []node
	// poweredOn is when boot was last called.
	poweredOn time.Time
	// dir holds the spec and the secrets, and set what was generated from them.
	dir string
	set userdata.Set
	// nodeNames has the machines whose Node is not named after their host.
	nodeNames map[*lab.Machine]string
	// schedulable and externalEtcd say what the spec's Extra asks of the control planes.
	schedulable, externalEtcd bool
	// witness is set by start.
	witness func() (clusterUID string, err error)
}

type node struct {
	*lab.Machine
	// pool is nil for a control plane.
	pool *userdata.Pool
}

type runnerStatus struct{ State, Step, Message, Reason string }

// newCluster runs `joinery generate` and makes the machines, switched off.
func newCluster(t *testing.T, spec userdata.Spec) *cluster {
	t.Helper()
	return newBench(t).newCluster(spec, t.TempDir())
}

// newCluster uses the secrets in dir, if there are any.
func (b *bench) newCluster(spec userdata.Spec, dir string) *cluster {
	b.t.Helper()
	spec.Kubernetes = b.Kubernetes
	c := b.create(spec, b.generate(spec, dir))
	c.dir = dir
	return c
}

func (b *bench) generate(spec userdata.Spec, dir string) userdata.Set {
	b.t.Helper()
	joinery, err := buildJoinery()
	b.must(err)
	set, err := joinery.Generate(b.ctx, spec, dir)
	b.must(err)
	return set
}

func (b *bench) create(spec userdata.Spec, set userdata.Set) *cluster {
	b.t.Helper()
	c := &cluster{bench: b, spec: spec, set: set}
	for _, n := range spec.Nodes(set) {
		m, err := b.Create(n.MachineSpec)
		b.must(err)
		c.nodes = append(c.nodes, node{m, n.Pool})
	}
	return c
}

func (c *cluster) machine(name string) *lab.Machine {
	c.t.Helper()
	i := slices.IndexFunc(c.nodes, func(n node) bool { return n.Name == name })
	if i < 0 {
		c.t.Fatalf("the cluster has no machine named %s", name)
	}
	return c.nodes[i].Machine
}

func (c *cluster) nodeName(m *lab.Machine) string { return cmp.Or(c.nodeNames[m], m.Hostname) }

// generated returns a file that `joinery generate` wrote.
func (c *cluster) generated(name string) []byte {
	c.t.Helper()
	data, err := os.ReadFile(filepath.Join(c.dir, "out", name))
	c.must(err)
	return data
}

// role names the files that a machine's userdata is in.
func (n node) role() string {
	switch {
	case n.pool != nil:
		return "worker-" + n.pool.Name
	case n.Name == "cp1":
		return "first-control-plane"
	default:
		return "control-plane"
	}
}

// controlPlanes returns the founder, then the others.
func (c *cluster) controlPlanes() []*lab.Machine {
	var machines []*lab.Machine
	for _, n := range c.nodes {
		if n.pool == nil {
			machines = append(machines, n.Machine)
		}
	}
	return machines
}

// add makes one more machine that the cluster should end up with.
func (c *cluster) add(spec lab.MachineSpec, pool *userdata.Pool) *lab.Machine {
	c.t.Helper()
	m, err := c.Create(spec)
	c.must(err)
	c.nodes = append(c.nodes, node{m, pool})
	return m
}

// destroy removes a machine for good, and returns its pool.
func (c *cluster) destroy(m *lab.Machine) *userdata.Pool {
	c.t.Helper()
	i := slices.IndexFunc(c.nodes, func(n node) bool { return n.Machine == m })
	pool := c.nodes[i].pool
	c.nodes = slices.Delete(c.nodes, i, i+1)
	c.must(m.Destroy())
	return pool
}

func (c *cluster) boot(machines ...*lab.Machine) {
	c.t.Helper()
	c.must(lab.Boot(machines...))
	c.poweredOn = time.Now()
}

func isDone(m *lab.Machine) bool {
	_, err := m.Stat(plan.DonePath)
	return err == nil
}

// liveStatus is zero until the runner has written one.
func liveStatus(m *lab.Machine) runnerStatus {
	var status runnerStatus
	if data, err := m.ReadFile(statusPath); err == nil {
		_ = json.Unmarshal(data, &status) // the callers poll
	}
	return status
}

// awaitDone waits for every runner, and fails as soon as one stops.
func (c *cluster) awaitDone() {
	c.t.Helper()
	for start := time.Now(); ; c.sleep(100 * time.Millisecond) {
		pending := map[string]runnerStatus{}
		for _, n := range c.nodes {
			status := liveStatus(n.Machine)
			if status.State == "stopped" {
				c.t.Fatalf("%s stopped at %s: %s", n.Name, status.Step, status.Message)
			}
			if !isDone(n.Machine) {
				pending[n.Name] = status
			}
		}
		if len(pending) == 0 {
			c.t.Logf("power-on to done: %.1f s", time.Since(c.poweredOn).Seconds())
			return
		}
		if time.Since(start) > doneLimit {
			c.t.Fatalf("not done after %s: %+v", doneLimit, pending)
		}
	}
}
