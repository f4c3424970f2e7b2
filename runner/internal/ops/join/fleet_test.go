//go:build e2e

package join

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/secrets/redact"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/machine/system"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/setup"
	"github.com/joinery/joinery/runner/plan"
)

var (
	fleetDir  = flag.String("fleet.dir", "", "the folder that has a worker's plan.json, and gets result.json")
	fleetSize = flag.Int("fleet.size", 1000, "how many workers wait")
)

// TestFleet has many workers wait for one cluster, with the runner's own step, pacing and
// reports of progress. The lab's benchmark runs it on the lab's network.
func TestFleet(t *testing.T) {
	if *fleetDir == "" {
		t.Skip("`make bench` runs this")
	}
	document, err := os.ReadFile(filepath.Join(*fleetDir, "plan.json"))
	if err != nil {
		t.Fatal(err)
	}
	var (
		mu     sync.Mutex
		result struct{ Requests, Noticed []time.Time }
	)
	note := func(times *[]time.Time) {
		mu.Lock()
		defer mu.Unlock()
		*times = append(*times, time.Now())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { note(&result.Requests) }})

	var workers sync.WaitGroup
	for i := range *fleetSize {
		workers.Go(func() {
			if err := awaitAsWorker(ctx, document, fmt.Sprint("fleet-", i)); err != nil {
				t.Errorf("worker %d: %v", i, err)
			}
			note(&result.Noticed)
		})
	}
	workers.Wait()
	mu.Lock()
	defer mu.Unlock()
	data, err := json.Marshal(result)
	if err == nil {
		err = os.WriteFile(filepath.Join(*fleetDir, "result.json"), data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func awaitAsWorker(ctx context.Context, document []byte, name string) error {
	p, err := plan.Parse(document)
	if err != nil {
		return err
	}
	j, err := journal.Open(filepath.Join(*fleetDir, name))
	if err == nil {
		err = j.Update(func(s *journal.State) { s.Name = name })
	}
	if err != nil {
		return err
	}
	log := slog.New(slog.DiscardHandler)
	env, err := ops.NewEnv(p, j, machine.New(system.Local(log), redact.NewRedactor("")))
	if err != nil {
		return err
	}
	e := &engine.Engine{Deadline: time.Duration(p.Deadline), Log: log}
	env, cluster, err := setup.Connect(ctx, e, env)
	if err != nil {
		return err
	}
	progress := cluster.PublishProgress(ctx, event.Event{State: event.Running})
	e.Report = func(_ context.Context, news event.Event) { progress.Report(news) }
	return e.Run(ctx, awaitCluster(ops.Context{Env: env, Cluster: cluster}))
}
