//go:build e2e && linux

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	contents "github.com/joinery/joinery/internal/render/userdata"
	"github.com/joinery/joinery/test/internal/command"
	"github.com/joinery/joinery/test/internal/userdata"
)

// TestBenchFleet founds a cluster under the eyes of 1,000 workers that were switched on with it.
func TestBenchFleet(t *testing.T) {
	spec := userdata.NewSpec(1, 1)
	spec.Pools[0].Count = 0
	c := newCluster(t, spec)
	founder := c.machine("cp1")
	program := filepath.Join(t.TempDir(), "fleet")
	_, err := command.Output(exec.CommandContext(c.ctx, "go", "test", "-tags=e2e", "-c", "-o", program, "../../runner/internal/ops/join"))
	c.must(err)
	// In memory, since real workers do not queue for one disk to sync their journals.
	dir, err := os.MkdirTemp("/dev/shm", "joinery-fleet")
	c.must(err)
	defer os.RemoveAll(dir)
	worker, err := contents.Read(c.set.Pools["general"])
	c.must(err)
	document, err := json.Marshal(worker.Plan)
	c.must(err)
	c.must(os.WriteFile(filepath.Join(dir, "plan.json"), document, 0o600))

	var output bytes.Buffer
	fleet := exec.CommandContext(c.ctx, program, "-test.run=^TestFleet$", "-fleet.dir="+dir)
	fleet.Stdout, fleet.Stderr = &output, &output
	c.must(c.StartAsOperator(fleet))
	c.boot(founder)
	if err := fleet.Wait(); err != nil {
		t.Fatalf("%v\n%.2000s", err, &output)
	}
	c.awaitDone()
	c.assertExact()

	var result struct{ Requests, Noticed []time.Time }
	data, err := os.ReadFile(filepath.Join(dir, "result.json"))
	c.must(err)
	c.must(json.Unmarshal(data, &result))
	ready, open := c.cue(founder, "configure: started").Time, c.cue(founder, "verify: started").Time
	var early, peak int
	perSecond := map[int64]int{}
	for _, at := range result.Requests {
		if at.After(c.poweredOn) && at.Before(ready) {
			early++
		}
		perSecond[at.Unix()]++
		peak = max(peak, perSecond[at.Unix()])
	}
	last := slices.MaxFunc(result.Noticed, time.Time.Compare)
	figure("%d workers: %.0f tries a second before the API is up, and %d requests in the busiest second",
		len(result.Noticed), float64(early)/ready.Sub(c.poweredOn).Seconds(), peak)
	figure("%d workers: the API is ready after %.1f s, the cluster open after %.1f s, and all have noticed %.1f s later",
		len(result.Noticed), ready.Sub(c.poweredOn).Seconds(), open.Sub(c.poweredOn).Seconds(), last.Sub(open).Seconds())
}
