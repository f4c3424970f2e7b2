//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// newPlainCluster is newCluster with plain kubeadm in place of Joinery. Under a test named
// Retried, joiners run the retry script.
func newPlainCluster(t *testing.T, spec userdata.Spec) *cluster {
	t.Helper()
	b := newBench(t)
	spec.Kubernetes = b.Kubernetes
	set, err := userdata.PlainWith(spec, userdata.PlainOptions{Retry: retries(t)})
	b.must(err)
	return b.create(spec, set)
}

func retries(t *testing.T) bool { return strings.Contains(t.Name(), "/Retried") }

// bothWays runs a scenario with one `kubeadm join`, and with Cluster API's way of retrying.
func bothWays(t *testing.T, scenario func(*testing.T)) {
	t.Helper()
	t.Run("Once", scenario)
	t.Run("Retried", scenario)
}

// awaitKubeadm waits for plain kubeadm to end on a machine, and fails unless it succeeded.
func (c *cluster) awaitKubeadm(m *lab.Machine) {
	c.t.Helper()
	c.awaitCloudInit(m)
	if code := strings.TrimSpace(string(c.read(m, userdata.PlainExitPath))); code != "0" {
		c.t.Fatalf("%s: kubeadm exited with %s", m.Name, code)
	}
}

// TestLabRunsPlainKubeadm tells a broken lab from a broken runner. The joiners
// start after init, since they need the certificates that it uploads.
func TestLabRunsPlainKubeadm(t *testing.T) {
	c := newPlainCluster(t, userdata.NewSpec(3, 2))
	start := time.Now()
	founder, joiners := c.Machines()[0], c.Machines()[1:]
	c.boot(founder)
	c.awaitKubeadm(founder)
	c.boot(joiners...)
	for _, m := range joiners {
		c.awaitKubeadm(m)
	}
	t.Logf("power-on to joined: %.1f s", time.Since(start).Seconds())
	c.assertKubernetes()

	c.await(patience, func(ctx context.Context) error {
		_, err := c.machine("w1").Run(ctx, "iptables", "--table=nat", "--list=KUBE-SERVICES", "--numeric")
		return err
	})
	history, err := c.LeaseHistory(c.ctx, "kube-node-lease", founder.Hostname)
	c.must(err)
	if len(history) < 2 || *history[0].Spec.HolderIdentity != founder.Hostname {
		t.Errorf("the history of the founder's heartbeat is %v", history)
	}

	leader, err := c.Leader(c.ctx)
	c.must(err)
	c.must(leader.Kill())
	c.await(patience, func(ctx context.Context) error {
		next, err := c.Leader(ctx)
		if next == leader {
			return errors.New("a machine that is off leads etcd")
		}
		return err
	})
	c.must(leader.Boot())
	c.awaitReturn(leader)
	c.assertKubernetes()
}
