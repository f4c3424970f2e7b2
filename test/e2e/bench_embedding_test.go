//go:build e2e && linux

package e2e

import (
	"fmt"
	"testing"

	"github.com/joinery/joinery/test/internal/figures"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// TestBenchEmbedding times one machine from power-on to its runner's first step, with the runner in the userdata and on the disk.
func TestBenchEmbedding(t *testing.T) {
	const path = "/opt/baked/joinery-runner"
	b, spec := newBench(t), userdata.NewSpec(1, 1)
	spec.Kubernetes = b.Kubernetes
	carried := lab.MachineSpec{Userdata: b.generate(spec, t.TempDir()).Pools["general"]}
	spec.Extra = "runner: {delivery: preinstalled, path: " + path + "}"
	baked := lab.MachineSpec{
		Userdata: b.generate(spec, t.TempDir()).Pools["general"],
		Files:    map[string]lab.File{path: {Data: b.runner(), Mode: 0o755}},
	}

	var seconds [2]figures.Series
	for run, i := range turns(len(seconds)) {
		machine := []lab.MachineSpec{carried, baked}[i]
		machine.Name, machine.Address = fmt.Sprint("w", run), lab.WorkerAddress(1+run)
		c := &cluster{bench: b}
		m := c.add(machine, &spec.Pools[0])
		c.boot(m)
		seconds[i] = append(seconds[i], c.cue(m, "joinery: [a-z-]+: started").Time.Sub(c.poweredOn).Seconds())
		c.destroy(m)
	}
	figure("power-on to the first step, embedded, in seconds: %s", seconds[0])
	figure("power-on to the first step, preinstalled, in seconds: %s", seconds[1])
	figure("embedded over preinstalled: %+.2f s", seconds[0].Median()-seconds[1].Median())
}
