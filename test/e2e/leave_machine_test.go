//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
)

const leftMark = "/var/lib/joinery/left"

// runnerLeave runs `joinery-runner leave --yes`, and checks its exit code and that it says each of want.
func (c *cluster) runnerLeave(m *lab.Machine, flags, stdin string, code int, want ...string) {
	c.t.Helper()
	began := time.Now()
	out, err := m.RunInput(c.ctx, strings.NewReader(stdin), "sh", "-c", "joinery-runner leave --yes "+flags+" 2>&1")
	var got int
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		c.must(err)
	}
	c.t.Logf("%s: leave %s: exit %d after %.1f s\n%s", m.Name, flags, got, time.Since(began).Seconds(), out)
	if got != code {
		c.t.Fatalf("want exit %d", code)
	}
	for _, pattern := range want {
		if !regexp.MustCompile(pattern).MatchString(out) {
			c.t.Errorf("%s did not say %q", m.Name, pattern)
		}
	}
}

// startLeaving has a machine leave in the background, as leaving.service, and print on its console.
func (c *cluster) startLeaving(m *lab.Machine) {
	c.t.Helper()
	c.run(m, "systemd-run", "--unit=leaving", "--property=StandardError=journal+console", "joinery-runner", "leave", "--yes")
}

// assertLeft checks that the machine is clean and that the cluster is exactly the rest, which it then consists of.
func (c *cluster) assertLeft(m *lab.Machine) node {
	c.t.Helper()
	i := slices.IndexFunc(c.nodes, func(n node) bool { return n.Machine == m })
	gone := c.nodes[i]
	c.nodes = slices.Delete(c.nodes, i, i+1)
	c.assertCleaned(m)
	if len(c.controlPlanes()) == 0 {
		return gone
	}
	c.assertNodes()
	c.assertVoters()
	lock, err := c.Lease(c.ctx, "kube-system", lockName)
	c.must(err)
	if lock.Spec.HolderIdentity != nil && *lock.Spec.HolderIdentity != "" {
		c.t.Errorf("the lock is still held: %v", lock.Annotations)
	}
	return gone
}

func (c *cluster) assertCleaned(m *lab.Machine) {
	c.t.Helper()
	for _, path := range []string{
		plan.Path, plan.DonePath, "/var/lib/joinery/journal.json", "/var/lib/joinery/leaving",
		"/var/lib/kubelet/pki", "/var/lib/kubelet/pods", "/var/lib/etcd/member",
	} {
		if _, err := m.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			c.t.Errorf("%s still has %s (%v)", m.Name, path, err)
		}
	}
	for what, script := range map[string]string{
		"files":      "find /etc/kubernetes -type f ! -name 'mine*' 2>/dev/null",
		"containers": "ctr --namespace=k8s.io containers list --quiet",
		"a kubelet":  "systemctl is-active kubelet | grep -x active; systemctl is-enabled kubelet | grep -x enabled",
	} {
		if out := c.run(m, "sh", "-c", script+"; true"); out != "" {
			c.t.Errorf("%s still has %s:\n%s", m.Name, what, out)
		}
	}
}

func (c *cluster) assertDataKept(m *lab.Machine) {
	c.t.Helper()
	c.run(m, "sh", "-c", "test -s /var/lib/etcd/removed-member-*/snap/db")
}

// joinAgain does what the manual says for a machine that keeps its userdata.
func (c *cluster) joinAgain(n node) {
	c.t.Helper()
	c.run(n.Machine, "rm", leftMark)
	c.run(n.Machine, "/var/lib/cloud/scripts/per-boot/joinery.sh")
	c.nodes, c.poweredOn = append(c.nodes, n), time.Now()
}

// giveLeadership makes the machine's etcd the leader.
func (c *cluster) giveLeadership(m *lab.Machine) {
	c.t.Helper()
	members := c.members()
	id := members[slices.IndexFunc(members, func(member lab.Member) bool { return member.Name == m.Name })].ID
	c.await(patience, func(ctx context.Context) error {
		leader, err := c.Leader(ctx)
		if err != nil || leader == m {
			return err
		}
		err = leader.Etcd(ctx, "/v3/maintenance/transfer-leadership", map[string]string{"targetID": fmt.Sprint(id)}, nil)
		return errors.Join(err, errors.New(leader.Name+" leads"))
	})
}

func (c *cluster) awaitReadyz(machines ...*lab.Machine) {
	c.t.Helper()
	for _, m := range machines {
		c.await(patience, func(ctx context.Context) error { return m.API(ctx, http.MethodGet, "/readyz", nil, nil) })
	}
}
