//go:build e2e && linux

package e2e

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/joinery/joinery/internal/render/runnerbin"
	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// TestSSHReset takes the founder, which is the spec's first host, out and in again.
// Then it tries to break quorum, and takes the cluster down.
func TestSSHReset(t *testing.T) {
	const allDone = "cp1=done cp2=done cp3=done w1=done"
	spec := userdata.NewSpec(3, 1)
	// Longer than the balancer takes to see that an API server is going.
	spec.Extra = "kubeadm: {clusterConfiguration: {apiServer: {extraArgs: [{name: shutdown-delay-duration, value: 5s}]}}}"
	l := newLaptop(t, spec)
	l.writeSpec()
	l.boot(l.Machines()...)
	built := l.expect(0, allDone, "apply", applyLimit)
	uid := func() string {
		var namespace corev1.Namespace
		l.get("/api/v1/namespaces/kube-system", &namespace)
		return string(namespace.UID)
	}
	before, all := uid(), l.nodes

	endProbe := l.probeEndpoint(built.Kubeconfig)
	l.expect(0, "cp1=done", "reset", "cp1", "--yes")
	l.nodes = all[1:]
	l.assertNodes()
	l.assertVoters()
	l.assertClean(all[0].Machine)
	l.nodes = all
	l.expect(0, allDone, "apply", applyLimit)
	endProbe()
	l.assertExact()
	if after := uid(); after != before {
		t.Errorf("the cluster was founded again: %s, then %s", before, after)
	}

	down := l.machine("cp3")
	l.must(down.Kill())
	refused := l.expect(1, "cp2=failed", "reset", "cp2", "--yes", "--timeout=20s")
	l.assertMentions("the refusal", refused.Hosts[0].Message, "quorum")
	l.assertVoters()
	if !isDone(l.machine("cp2")) {
		t.Error("cp2 was cleaned")
	}

	l.boot(down)
	l.assertOneCluster()
	l.expect(0, allDone, "reset", "--yes", "--connect-timeout=1m")
	for _, n := range l.nodes {
		l.assertClean(n.Machine)
	}
	l.expect(0, allDone, "reset", "--yes")
	plans := l.expect(0, strings.ReplaceAll(allDone, "done", "planned"), "apply", "--dry-run")
	l.assertMentions("the dry run", plans.Hosts[0].Message, "would found the cluster")
}

// TestSSHFoundAgain builds a new cluster on the machine that founded the last one, with the runner that is still there.
func TestSSHFoundAgain(t *testing.T) {
	l := newLaptop(t, userdata.NewSpec(1, 0))
	l.writeSpec()
	l.boot(l.Machines()...)
	l.expect(0, "cp1=done", "apply", applyLimit)
	l.expect(0, "cp1=done", "reset", "--yes")
	l.assertClean(l.machine("cp1"))
	l.spec.Extra = "runner: {delivery: preinstalled}"
	l.writeSpec()
	l.must(os.Remove(filepath.Join(l.dir, runnerbin.FileName("amd64"))))
	l.expect(0, "cp1=done", "apply", "--timeout=2m")
	l.assertExact()
}

func (l *laptop) assertClean(m *lab.Machine) {
	l.t.Helper()
	for _, path := range []string{plan.Path, plan.DonePath, "/etc/kubernetes/kubelet.conf", "/etc/kubernetes/pki/ca.key", "/var/lib/etcd/member"} {
		if _, err := m.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			l.t.Errorf("%s still has %s: %v", m.Name, path, err)
		}
	}
}

// probeEndpoint reads from etcd through the balancer five times a second, each time on
// a new connection and with no retry. The function that it returns fails the test if any read did.
func (l *laptop) probeEndpoint(kubeconfig string) (end func()) {
	l.t.Helper()
	text, err := os.ReadFile(filepath.Join(l.dir, kubeconfig))
	l.must(err)
	config, err := clientcmd.RESTConfigFromKubeConfig(text)
	l.must(err)
	trust, err := rest.TLSConfigFor(config)
	l.must(err)
	client := &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{DialContext: l.DialAsOperator, TLSClientConfig: trust, DisableKeepAlives: true}}

	ctx, cancel := context.WithCancel(l.ctx)
	l.t.Cleanup(cancel)
	var failures []string
	var times []time.Duration
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			began := time.Now()
			response, err := client.Get(config.Host + "/api/v1/namespaces/kube-system")
			if err == nil {
				if err = response.Body.Close(); response.StatusCode != http.StatusOK {
					err = errors.New(response.Status)
				}
			}
			if times = append(times, time.Since(began)); err != nil {
				failures = append(failures, began.Format("15:04:05.000 ")+err.Error())
			}
		}
	}()
	return func() {
		l.t.Helper()
		cancel()
		<-ended
		l.t.Logf("%d reads through the endpoint, %d failed, the slowest in %.1f s", len(times), len(failures), slices.Max(times).Seconds())
		if len(failures) > 0 || len(times) < 20 {
			l.t.Errorf("the API did not answer throughout:\n%s", strings.Join(failures, "\n"))
		}
	}
}
