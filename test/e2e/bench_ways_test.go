//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/test/internal/figures"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// way is a way of bringing a cluster up. In each, all machines are switched on together.
type way string

const (
	// together and byFirst have each machine download the runner, as on any public cloud.
	together way = "Joinery, together"
	byFirst  way = "Joinery, first"
	// embedded has cloud-init unpack the runner from the userdata, which takes it longer.
	embedded way = "Joinery, together, runner embedded"
	// asDocumented starts the workers as init ends, and each control plane as the one before it ends.
	asDocumented way = "kubeadm as documented"
	allAtOnce    way = "kubeadm all at once"
)

// shape is so many control planes and two workers.
type shape struct {
	controlPlanes int
	pulls         bool
}

// linkSpeed is 200 Mbit/s, for each machine.
const linkSpeed = 25_000_000

const pullingSpec = `
kubeadm:
  clusterConfiguration: {imageRepository: ` + lab.RegistryName + `}
  initConfiguration: {nodeRegistration: {imagePullPolicy: IfNotPresent}}
  joinConfiguration: {nodeRegistration: {imagePullPolicy: IfNotPresent}}
`

func (w way) bringUp(t *testing.T, s shape) figures.Timeline {
	t.Helper()
	c := w.newCluster(t, s)
	idle := c.idleSeconds()
	c.boot(c.Machines()...)
	switch w {
	case together, byFirst, embedded:
		c.awaitRunners(c.Machines()...)
	case asDocumented:
		planes := c.controlPlanes()
		c.awaitPlain(planes[0])
		for _, n := range c.nodes[len(planes):] {
			c.write(n.Machine, userdata.PlainTurnPath, "")
		}
		for _, m := range planes[1:] {
			c.write(m, userdata.PlainTurnPath, "")
			c.awaitPlain(m)
		}
		fallthrough
	case allAtOnce:
		c.awaitPlain(c.Machines()...)
	}
	timeline := figures.Timeline{Title: string(w), Seconds: c.secondsToFormed()}
	timeline.Busy = timeline.Seconds - (c.idleSeconds()-idle)/float64(runtime.NumCPU())
	c.assertKubernetes()
	timeline.Voting = c.secondsToVoting()
	for _, n := range c.nodes {
		timeline.Rows = append(timeline.Rows, figures.Row{Machine: n.Name, Spans: spans(n.Console.Lines(""), c.poweredOn)})
	}
	return timeline
}

// idleSeconds adds up how long each of the host's cores has had nothing to do.
func (b *bench) idleSeconds() float64 {
	b.t.Helper()
	text, err := os.ReadFile("/proc/uptime")
	b.must(err)
	var up, idle float64
	_, err = fmt.Sscan(string(text), &up, &idle)
	b.must(err)
	return idle
}

func (w way) newCluster(t *testing.T, s shape) *cluster {
	t.Helper()
	var depot *lab.Depot
	b := newBenchWith(t, func(l *lab.Lab) (err error) {
		if s.pulls {
			depot, err = l.UseSlowRegistry(interrupted, linkSpeed)
		}
		return err
	})
	spec, options := userdata.NewSpec(s.controlPlanes, 2), userdata.PlainOptions{TakeTurns: w == asDocumented}
	if spec.Kubernetes = b.Kubernetes; s.pulls {
		spec.Extra, options.ImageRepository = pullingSpec, lab.RegistryName
	}
	set, err := userdata.PlainWith(spec, options)
	b.must(err)
	if w == together || w == byFirst {
		spec.Extra += b.serveRunner()
	}
	if spec.Founders = 0; w == together || w == embedded {
		spec = spec.Together()
	}
	if w != asDocumented && w != allAtOnce {
		set = b.generate(spec, t.TempDir())
	}
	c := b.create(spec, set)
	for _, m := range c.Machines() {
		if s.pulls {
			const config = "/etc/containerd/config.toml"
			b.write(m, config, strings.ReplaceAll(string(b.read(m, config)), "registry.k8s.io", lab.RegistryName))
			b.must(depot.InstallCA(m))
		}
	}
	return c
}

// serveRunner starts a mirror, and returns the part of a spec that fetches the runner from it.
func (b *bench) serveRunner() string {
	b.t.Helper()
	b.must(b.Serve(mirrorPort, goodMirror(b.runner())))
	return fmt.Sprintf("runner: {delivery: fetch, urls: [%q]}\n", mirrorURL("good"))
}

func (c *cluster) awaitRunners(machines ...*lab.Machine) {
	c.t.Helper()
	for _, m := range machines {
		if line := c.cue(m, "joinery: done: |: stopped: "); !isDone(m) {
			c.t.Fatalf("%s: %s", m.Name, line)
		}
	}
}

func (c *cluster) awaitPlain(machines ...*lab.Machine) {
	c.t.Helper()
	for _, m := range machines {
		c.cue(m, userdata.PlainEnded)
		if code := strings.TrimSpace(string(c.read(m, userdata.PlainExitPath))); code != "0" {
			c.t.Fatalf("%s: kubeadm exited with %s", m.Name, code)
		}
	}
}

// secondsToFormed applies the end condition of every way, once its own program has ended on all machines.
func (c *cluster) secondsToFormed() float64 {
	c.t.Helper()
	for err := c.formed(c.ctx); err != nil; err = c.formed(c.ctx) {
		if time.Since(c.poweredOn) > doneLimit {
			c.t.Fatal(err)
		}
		c.sleep(50 * time.Millisecond)
	}
	return time.Since(c.poweredOn).Seconds()
}

// formed wants every Node registered in its role, and every control plane voting in etcd and ready to serve.
func (c *cluster) formed(ctx context.Context) error {
	for _, m := range c.controlPlanes() {
		if err := m.API(ctx, http.MethodGet, "/readyz", nil, nil); err != nil {
			return err
		}
	}
	members, err := c.Members(ctx)
	if err != nil {
		return err
	}
	if voters := slices.DeleteFunc(members, func(m lab.Member) bool { return m.IsLearner }); len(voters) != len(c.controlPlanes()) {
		return fmt.Errorf("etcd has %d voters", len(voters))
	}
	objects, err := c.Nodes(ctx)
	if err != nil {
		return err
	}
	for _, n := range c.nodes {
		if !slices.ContainsFunc(objects, func(object corev1.Node) bool {
			_, marked := object.Labels[controlPlaneRole]
			return object.Status.NodeInfo.BootID == n.BootID() && marked == (n.pool == nil)
		}) {
			return fmt.Errorf("%s has no Node in its role", n.Name)
		}
	}
	return nil
}
