//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/figures"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// TestBenchWorker times one worker from power-on, in a cluster that is running.
func TestBenchWorker(t *testing.T) {
	spec := userdata.NewSpec(1, 1)
	b := newBench(t)
	spec.Kubernetes, spec.Extra = b.Kubernetes, b.serveRunner()
	c := b.create(spec, b.generate(spec, t.TempDir()))
	c.boot(c.Machines()...)
	c.awaitDone()
	token := strings.TrimSpace(c.run(c.machine("cp1"), "kubeadm", "token", "create"))
	plain, err := userdata.PlainWith(spec, userdata.PlainOptions{Token: token})
	c.must(err)
	// Plain kubeadm would sleep for 5 s if the token's signature were not there yet.
	c.await(patience, func(ctx context.Context) error {
		var info struct{ Data map[string]string }
		if err := c.Get(ctx, "/api/v1/namespaces/kube-public/configmaps/cluster-info", &info); err != nil || info.Data["jws-kubeconfig-"+token[:6]] == "" {
			return fmt.Errorf("cluster-info is not signed: %w", err)
		}
		return nil
	})

	var seconds [2]figures.Series
	for run, i := range turns(len(seconds)) {
		name := fmt.Sprint("late", run)
		data := [][]byte{c.set.Pools["general"], plain.Pools["general"]}[i]
		m := c.add(lab.MachineSpec{Name: name, Address: lab.WorkerAddress(2 + run), Userdata: data}, &spec.Pools[0])
		c.sleep(2 * time.Second) // the cluster is still busy with the last one
		c.boot(m)
		[]func(...*lab.Machine){c.awaitRunners, c.awaitPlain}[i](m)
		seconds[i] = append(seconds[i], c.secondsToFormed())
		t.Log(figures.Timeline{Title: name, Seconds: seconds[i][len(seconds[i])-1], Rows: []figures.Row{{Spans: spans(m.Console.Lines(""), c.poweredOn)}}})
		c.destroy(m)
		c.must(c.API(c.ctx, http.MethodDelete, "/api/v1/nodes/"+name, nil, nil))
	}
	figure("one worker, Joinery, in seconds: %s", seconds[0])
	figure("one worker, kubeadm join, in seconds: %s", seconds[1])
	figure("one worker, Joinery over kubeadm join: %+.1f s", seconds[0].Median()-seconds[1].Median())
}

// TestBenchOutage keeps a control plane and four workers from the API for 90 s, and watches their runners wait.
func TestBenchOutage(t *testing.T) {
	const outage = 90 * time.Second
	c := newCluster(t, userdata.NewSpec(2, 4))
	founder, waiters := c.machine("cp1"), slices.DeleteFunc(c.Machines(), func(m *lab.Machine) bool { return m.Name == "cp1" })
	var rules []*lab.Rule
	for i, m := range waiters {
		// On the way in, since a packet that is dropped on the way out gives its sender an error.
		hook, match, verdict := lab.Input, "tcp sport 6443", "drop"
		if i%2 == 1 {
			hook, match, verdict = lab.Output, "tcp dport 6443", "reject with tcp reset"
		}
		rule, err := m.Firewall.Add(hook, match, verdict)
		c.must(err)
		rules = append(rules, rule)
	}
	c.boot(c.Machines()...)
	c.awaitRunners(founder)

	var before []runnerUsage
	for _, m := range waiters {
		c.cue(m, "cluster: waiting for the endpoint")
		before = append(before, c.usage(m))
	}
	c.sleep(outage)
	var cpu, resident, delays figures.Series
	for i, m := range waiters {
		after := c.usage(m)
		cpu = append(cpu, 100*(after.cpu-before[i].cpu).Seconds()/after.at.Sub(before[i].at).Seconds())
		resident = append(resident, after.peakMB)
		c.assertHit(m.Name+"'s packets", rules[i].Hits)
	}
	var ended []time.Time
	for _, rule := range rules {
		ended = append(ended, time.Now())
		c.must(rule.Remove())
	}
	for i, m := range waiters {
		delays = append(delays, c.cue(m, "cluster: found Kubernetes").Time.Sub(ended[i]).Seconds())
	}
	// The control plane, which does the most, is looked at as late as can be.
	c.cue(waiters[0], "kubelet-bootstrap: started")
	resident[0] = c.usage(waiters[0]).peakMB
	c.awaitDone()
	for _, m := range c.Machines() {
		c.await(patience, func(ctx context.Context) error {
			if out, err := m.Run(ctx, "systemctl", "show", "--property=MainPID", "--value", "joinery"); err != nil || out != "0\n" {
				return fmt.Errorf("%s: the runner is still there, as %q: %w", m.Name, out, err)
			}
			return nil
		})
	}
	figure("from the end of a %s outage to progress, in seconds: %s", outage, delays)
	figure("the runner while it waits, in percent of a core: at most %.2f", slices.Max(cpu))
	figure("the runner's peak resident memory, in MB: %s; it is gone once done", resident)
}

type runnerUsage struct {
	at time.Time
	// cpu includes the programs that the runner has waited for.
	cpu    time.Duration
	peakMB float64
}

func (c *cluster) usage(m *lab.Machine) (usage runnerUsage) {
	c.t.Helper()
	const script = `cd /proc/$(systemctl show --property=MainPID --value joinery); cut -d' ' -f14-17 stat; grep VmHWM status | tr -dc 0-9`
	var numbers []float64
	for field := range strings.FieldsSeq(c.run(m, "sh", "-ec", script)) {
		number, err := strconv.ParseFloat(field, 64)
		c.must(err)
		numbers = append(numbers, number)
	}
	const tick = 10 * time.Millisecond
	return runnerUsage{time.Now(), time.Duration(numbers[0]+numbers[1]+numbers[2]+numbers[3]) * tick, numbers[4] * 1024 / 1e6}
}
