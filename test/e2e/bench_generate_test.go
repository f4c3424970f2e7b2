//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/cache"
	"github.com/joinery/joinery/test/internal/command"
	"github.com/joinery/joinery/test/internal/figures"
)

// TestBenchGenerate times the whole command, with the runners cached and the secrets made.
func TestBenchGenerate(t *testing.T) {
	host, err := cache.Open(t.Logf)
	if err == nil {
		err = host.Install(interrupted, cache.Tool{Program: "time", Package: "time"})
	}
	if err != nil {
		t.Fatal(err)
	}
	const fetch = `runner: {delivery: fetch, urls: ["https://example.com/{arch}"]}`
	for _, size := range []struct {
		name, delivery string
		pools          int
	}{{"fetch", fetch, 1}, {"embed", "", 1}, {"fetch", fetch, 10}, {"fetch", fetch, 100}, {"embed", "", 10}, {"embed", "", 100}} {
		spec := "apiVersion: joinery/v1\nkind: Cluster\nname: bench\nkubernetesVersion: 1.34.3\nendpoint: lb\n" + size.delivery +
			"\ncontrolPlane:\n  hosts: [{address: 192.0.2.1}, {address: 192.0.2.2}, {address: 192.0.2.3}]\nworkers:\n"
		for pool := range size.pools {
			spec += fmt.Sprintf("  - name: pool-%d\n    labels: {example.com/pool: p%[1]d}\n    hosts:\n", pool)
			for host := range 10 {
				spec += fmt.Sprintf("      - address: 172.16.%d.%d\n", pool, host+1)
			}
		}
		milliseconds, resident, written := timeGenerate(t, spec)
		figure("generate, %s, %d pools of 10 hosts, %.2f MB written: ms: %s; MB resident: %.0f", size.name, size.pools, written, milliseconds, resident.Median())
	}
}

func timeGenerate(t *testing.T, spec string) (milliseconds, residentMB figures.Series, writtenMB float64) {
	t.Helper()
	b := &bench{t: t, ctx: interrupted}
	joinery, err := buildJoinery()
	b.must(err)
	dir := t.TempDir()
	path, out, report := filepath.Join(dir, "cluster.yaml"), filepath.Join(dir, "out"), filepath.Join(dir, "peak")
	b.must(os.WriteFile(path, []byte(spec), 0o600))
	for run := range 1 + *runs {
		b.must(os.RemoveAll(out))
		// GNU time, since the peak of this program's own child would count this program's memory.
		generate := exec.CommandContext(b.ctx, "time", "--format=%M", "--output="+report, string(joinery), "generate", path, "--out", out)
		began := time.Now()
		_, err := command.Output(generate)
		took := time.Since(began)
		b.must(err)
		peak, err := os.ReadFile(report)
		b.must(err)
		peakKiB, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
		b.must(err)
		if run > 0 {
			milliseconds, residentMB = append(milliseconds, took.Seconds()*1000), append(residentMB, peakKiB*1024/1e6)
		}
	}
	files, err := os.ReadDir(out)
	b.must(err)
	for _, file := range files {
		info, err := file.Info()
		b.must(err)
		writtenMB += float64(info.Size()) / 1e6
	}
	b.must(os.RemoveAll(out))
	return milliseconds, residentMB, writtenMB
}
