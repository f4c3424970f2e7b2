//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/joinery/joinery/test/internal/lab"
)

// Cues on a joining control plane's console.
const (
	addedLearner = "join-etcd: added this machine to etcd as a learner"
	memberVotes  = "join-etcd: this machine's etcd member votes"
)

const witnessPath = "/api/v1/namespaces/kube-system/configmaps"

// start boots some machines or else all, and writes an object as soon as there is an API to take it.
func (c *cluster) start(machines ...*lab.Machine) {
	c.t.Helper()
	if len(machines) == 0 {
		machines = c.Machines()
	}
	c.boot(machines...)
	c.witness = sync.OnceValues(func() (string, error) {
		var namespace corev1.Namespace
		err := lab.Await(c.ctx, scenarioLimit, func(ctx context.Context) error {
			err := c.API(ctx, http.MethodPost, witnessPath, corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "witness"}}, nil)
			if status, ok := errors.AsType[*lab.StatusError](err); err != nil && (!ok || status.Code != http.StatusConflict) {
				return err
			}
			return c.Get(ctx, "/api/v1/namespaces/kube-system", &namespace)
		})
		return string(namespace.UID), err
	})
	go func() { _, _ = c.witness() }()
}

// awaitWitness returns once that object is written, so that a fault can come after it.
func (c *cluster) awaitWitness() string {
	c.t.Helper()
	uid, err := c.witness()
	c.must(err)
	return uid
}

// finish checks that the machines end, with no help, as exactly the cluster asked for, and the same one as before.
func (c *cluster) finish() {
	c.t.Helper()
	c.awaitDone()
	c.assertExact()
	c.assertSameCluster()
}

func (c *cluster) assertSameCluster() {
	c.t.Helper()
	before := c.awaitWitness()
	var namespace corev1.Namespace
	c.get("/api/v1/namespaces/kube-system", &namespace)
	if string(namespace.UID) != before {
		c.t.Errorf("the UID of kube-system changed from %s to %s", before, namespace.UID)
	}
	c.get(witnessPath+"/witness", new(corev1.ConfigMap))
}

// cue waits for a line on a machine's console in its current boot.
func (b *bench) cue(m *lab.Machine, pattern string) lab.Line {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, doneLimit)
	defer cancel()
	line, err := m.Console.Wait(ctx, pattern)
	if err != nil {
		b.t.Fatalf("%s: %v", m.Name, err)
	}
	return line
}

// assertSaid checks that one of the machines has printed text, in any boot.
func (b *bench) assertSaid(text string, machines ...*lab.Machine) {
	b.t.Helper()
	for _, m := range machines {
		if len(m.Console.Lines(text)) > 0 {
			return
		}
	}
	b.t.Errorf("no console says %q", text)
}

func (b *bench) assertHit(what string, hits func() (int, error)) {
	b.t.Helper()
	count, err := hits()
	b.must(err)
	if count == 0 {
		b.t.Errorf("the fault missed: there were no %s", what)
	}
	b.t.Logf("%s: %d", what, count)
}

// holdBack keeps machines from every API server until release is called. It puts
// machines that boot together in an order.
func (b *bench) holdBack(machines ...*lab.Machine) (release func()) {
	b.t.Helper()
	var rules []*lab.Rule
	for _, m := range machines {
		rule, err := m.Firewall.Add(lab.Output, "tcp dport 6443", "reject with tcp reset")
		b.must(err)
		rules = append(rules, rule)
	}
	return func() {
		b.t.Helper()
		for _, rule := range rules {
			b.must(rule.Remove())
		}
	}
}

// assertMembers checks the state of etcd that a fault was meant to strike in.
func (c *cluster) assertMembers(voters, learners int) {
	c.t.Helper()
	want := fmt.Sprintf("%d voters and %d learners", voters, learners)
	voters, learners = 0, 0
	for _, member := range c.members() {
		if member.IsLearner {
			learners++
		} else {
			voters++
		}
	}
	if got := fmt.Sprintf("%d voters and %d learners", voters, learners); got != want {
		c.t.Fatalf("etcd has %s, want %s", got, want)
	}
}

func (c *cluster) assertNoQuorum() {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.ctx, 8*time.Second)
	defer cancel()
	if _, err := c.Members(ctx); err == nil {
		c.t.Fatal("the fault missed: etcd still has a quorum")
	}
}

func (b *bench) assertUnfinished(machines ...*lab.Machine) {
	b.t.Helper()
	for _, m := range machines {
		if isDone(m) {
			b.t.Fatalf("the fault missed: %s is done", m.Name)
		}
	}
}

func (b *bench) write(m *lab.Machine, path, content string) {
	b.t.Helper()
	if strings.HasPrefix(content, "#!") {
		b.must(m.WriteFile(path, []byte(content), 0o755))
		return
	}
	b.must(m.WriteFile(path, []byte(content), 0o644))
}

func (c *cluster) deleteObject(path string) {
	c.t.Helper()
	c.await(patience, func(ctx context.Context) error {
		err := c.API(ctx, http.MethodDelete, path, nil, nil)
		if status, ok := errors.AsType[*lab.StatusError](err); ok && status.Code == http.StatusNotFound {
			return nil
		}
		return err
	})
}
