//go:build e2e && linux

// Package e2e boots real clusters in the lab. It needs root; see docs/lab.md.
package e2e

import (
	"context"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// scenarioLimit starts once a test has its lab.
const scenarioLimit = 12 * time.Minute

var (
	// interrupted ends on Ctrl-C, which fails the running test and so cleans up after it.
	interrupted  context.Context
	buildJoinery func() (userdata.Joinery, error)
)

func TestMain(m *testing.M) {
	var stop context.CancelFunc
	interrupted, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	dir, err := os.MkdirTemp("", "joinery-e2e")
	if err != nil {
		log.Fatal(err)
	}
	defer stop()
	defer os.RemoveAll(dir)
	buildJoinery = sync.OnceValues(func() (userdata.Joinery, error) { return userdata.BuildJoinery(interrupted, dir) })
	m.Run()
}

// bench is a test with a lab of its own.
type bench struct {
	*lab.Lab
	t   *testing.T
	ctx context.Context
}

func newBench(t *testing.T) *bench {
	t.Helper()
	return newBenchWith(t, func(*lab.Lab) error { return nil })
}

// newBenchWith keeps prepare, which may fill the cache, out of the scenario's time.
func newBenchWith(t *testing.T, prepare func(*lab.Lab) error) *bench {
	t.Helper()
	return newBenchFor(t, scenarioLimit, prepare)
}

func newBenchFor(t *testing.T, limit time.Duration, prepare func(*lab.Lab) error) *bench {
	t.Helper()
	l, err := lab.Start(interrupted, t.Name(), t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(t.Failed()); err != nil {
			t.Errorf("closing the lab: %v", err)
		}
	})
	if err := prepare(l); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(interrupted, limit)
	t.Cleanup(cancel)
	return &bench{Lab: l, t: t, ctx: ctx}
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// await fails the test unless try succeeds within the limit.
func (b *bench) await(limit time.Duration, try func(context.Context) error) {
	b.t.Helper()
	b.must(lab.Await(b.ctx, limit, try))
}

func (b *bench) awaitFile(m *lab.Machine, path string) {
	b.t.Helper()
	b.await(scenarioLimit, func(context.Context) error {
		_, err := m.Stat(path)
		return err
	})
}

func (b *bench) awaitCloudInit(m *lab.Machine) {
	b.t.Helper()
	b.awaitFile(m, "/run/cloud-init/result.json")
}

func (b *bench) run(m *lab.Machine, args ...string) string {
	b.t.Helper()
	out, err := m.Run(b.ctx, args...)
	b.must(err)
	return out
}

func (b *bench) read(m *lab.Machine, path string) []byte {
	b.t.Helper()
	data, err := m.ReadFile(path)
	b.must(err)
	return data
}

func (b *bench) sleep(d time.Duration) {
	b.t.Helper()
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		b.t.Fatal(context.Cause(b.ctx))
	}
}
