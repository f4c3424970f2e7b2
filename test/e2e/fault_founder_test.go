//go:build e2e && linux

package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const yielded = "the cluster has been founded without this machine, which will join it"

// foundedAlone is in the mode first, whatever the lab's default.
func foundedAlone(controlPlanes, workers int) userdata.Spec {
	spec := userdata.NewSpec(controlPlanes, workers)
	spec.Founders = 0
	return spec
}

// watchForStranger keeps asking a machine's own API server, and fails the test if that ever serves another cluster.
func (c *cluster) watchForStranger(m *lab.Machine, uid string) {
	ctx, cancel := context.WithCancel(c.ctx)
	ended := make(chan struct{})
	c.t.Cleanup(func() { cancel(); <-ended })
	go func() {
		defer close(ended)
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			var namespace corev1.Namespace
			if m.API(ctx, http.MethodGet, "/api/v1/namespaces/kube-system", nil, &namespace) == nil && string(namespace.UID) != uid {
				c.t.Errorf("%s served a cluster of its own", m.Name)
				return
			}
		}
	}()
}

func (c *cluster) assertDataSetAside(m *lab.Machine) {
	c.t.Helper()
	c.assertSaid(yielded, m)
	if aside := c.run(m, "sh", "-c", "ls /var/lib/etcd/removed-member-*/wal"); !strings.Contains(aside, ".wal") {
		c.t.Errorf("the data that it had begun was not kept: %q", aside)
	}
}

func TestFaultFounderRebuiltInAnOutage(t *testing.T) {
	c := newCluster(t, foundedAlone(3, 1))
	c.start()
	c.finish()

	c.must(c.Balancer.Down())
	founder := c.replace("cp1", lab.MachineSpec{Name: "cp1", Address: lab.ControlPlaneAddress(1), Userdata: c.set.FirstControlPlane})
	c.watchForStranger(founder, c.awaitWitness())
	c.cue(founder, "waiting for a sign that the endpoint .* is up")
	c.sleep(time.Minute)
	c.must(founder.Reboot())
	c.sleep(time.Minute)
	c.assertUnfinished(founder)
	c.must(c.Balancer.Up())
	c.finish()
	c.assertDataSetAside(founder)
}

func TestFaultFounderComesBackAfterAStandIn(t *testing.T) {
	for _, step := range []string{"prepare", "open", "configure", "mark-control-plane"} {
		t.Run(step, func(t *testing.T) {
			c := newCluster(t, foundedAlone(2, 0))
			founder := c.machine("cp1")
			c.boot(founder)
			c.cue(founder, "joinery: "+step+": started")
			c.must(founder.Kill())
			c.assertUnfinished(founder)
			_, noData := founder.Stat(etcdData)

			standIn := c.add(lab.MachineSpec{Name: "cp3", Address: lab.ControlPlaneAddress(3), Userdata: c.set.FirstControlPlane}, nil)
			c.start(standIn, c.machine("cp2"))
			c.awaitRunners(standIn, c.machine("cp2"))
			c.watchForStranger(founder, c.awaitWitness())

			c.must(c.Balancer.Down())
			c.boot(founder)
			c.cue(founder, "waiting for a sign that the endpoint .* is up")
			c.sleep(10 * time.Second)
			c.must(c.Balancer.Up())
			c.finish()
			if c.assertSaid(yielded, founder); noData == nil {
				c.assertDataSetAside(founder)
			}
		})
	}
}
