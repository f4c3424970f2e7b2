//go:build linux

package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/render/userdata"
	"github.com/joinery/joinery/runner/plan"
)

// leaves returns each run of `leave` so far, in order, and forgets them.
func (f *fleet) leaves() string {
	var lines []string
	for name, host := range f.hosts {
		for line := range strings.Lines(host.Read("leaves")) {
			lines = append(lines, strings.Replace(strings.Replace(line, " --json", "", 1), " leave", " "+name, 1))
		}
		host.Remove("leaves")
	}
	slices.Sort(lines)
	for i := range lines {
		_, lines[i], _ = strings.Cut(strings.TrimSpace(lines[i]), " ")
	}
	return strings.Join(lines, "; ")
}

func (f *fleet) expectLeaves(want string) {
	f.t.Helper()
	if got := f.leaves(); got != want {
		f.t.Errorf("the hosts left so: %q, want %q", got, want)
	}
}

func TestResetAndJoinAgain(t *testing.T) {
	f := newFleet(t, "c1 c2 c3 w1")
	f.expect("reset --yes", 1, "there are no secrets")
	f.expect("apply", 0)
	f.expect("reset c1", 1, "no terminal", "--yes")
	f.expect("reset c9 --yes", 2, `no host "c9", only c1, c2, c3 and w1`)
	f.expect("reset 127.0.0.1 --yes", 2, "may mean c1, c2")
	f.expect("reset c1 c2 c3 --yes", 1, "would have no control plane")
	f.expect("reset --dry-run", 0, "the cluster would end", "Hosts: 4 planned")
	f.expectLeaves("")

	f.hosts["c1"].Write(userdata.RunnerPath, "#!/bin/sh\necho 'unknown command' >&2; exit 2\n")
	f.expect("reset c1 "+f.hosts["w1"].Address()+" --yes --timeout 90s", 0, "done it has left", "Hosts: 2 done")
	f.expectLeaves("w1 --yes --drained --timeout 1m30s; c1 --yes --timeout 1m30s")

	f.expect("apply", 0)
	f.expectRoles(map[string]plan.Role{"c1": plan.ControlPlane, "w1": plan.Worker})
	if f.hosts["c1"].Read("/var/lib/joinery/left") != "" {
		t.Error("the runner would take itself for having left")
	}

	f.expect("reset --yes", 0, "Hosts: 4 done")
	f.expectLeaves("w1 --yes --drained; c3 --yes; c2 --yes; c1 --yes --destroy-cluster")
	f.expect("reset --yes", 0, "it is in no cluster")
	f.expectLeaves("")
}

func TestResetStopsAtTheFirstRefusal(t *testing.T) {
	f := newFleet(t, "c1 c2 c3 w1")
	f.expect("apply", 0)
	f.hosts["w1"].Booting.Store(true)
	f.expect("reset --yes --connect-timeout 1s", 1, "nothing was changed: w1 cannot be reset", "--force")
	f.expectLeaves("")

	f.hosts["c2"].Write("no-quorum", "")
	f.expect("reset --yes --force --connect-timeout 1s", 1, "etcd would lose its quorum bring the others back", "Hosts: 1 done, 1 skipped, 1 unreachable, 1 failed")
	f.expectLeaves("c3 --yes --force --destroy-cluster; c2 --yes --force --destroy-cluster")
}

func TestInterruptedResetLetsTheHostFinish(t *testing.T) {
	f := newFleet(t, "c1 w1")
	f.expect("apply", 0)
	worker := f.hosts["w1"]
	worker.Write("slow-stop", "")
	t.Cleanup(func() { worker.Remove("slow-stop") })
	c := f.start("reset --yes")
	c.await("w1: stop: removing pods")
	f.must(c.Process.Signal(os.Interrupt))
	c.expect(1, "Hosts: 1 unfinished, 1 skipped", "the next reset picks up")
	// By the end of another run, the runner has written to the closed connection many times.
	f.expect("reset --dry-run", 0)
	worker.Remove("slow-stop")
	f.await("end to the leaving", c.out, func() bool { return worker.Read("/var/lib/joinery/left") != "" })
	f.expectLeaves("w1 --yes --drained")
}
