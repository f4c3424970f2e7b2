//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/runner/plan"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

const (
	fiveDone   = "cp1=done cp2=done cp3=done w1=done w2=done"
	applyLimit = "--timeout=4m"
)

// TestSSHApply starts apply as the machines are switched on, after the founding window has closed.
func TestSSHApply(t *testing.T) {
	l := newLaptop(t, userdata.NewSpec(3, 2))
	l.behindBastion()
	l.writeSpec()
	generate := l.command("generate", "--out", "out")
	if out, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	secrets := regexp.MustCompile(`(?m)^foundUntil:.*$`).ReplaceAllString(l.file("lab.secrets.yaml"), "foundUntil: 2020-01-01T00:00:00Z")
	l.put("lab.secrets.yaml", secrets)

	l.boot(l.Machines()...)
	first := l.expect(0, fiveDone, "apply", applyLimit)
	l.assertMentions("the events", first.events, "trying again", `"step":"upload"`, `"step":"join-etcd"`)
	l.assertMentions("the founder's plan", string(l.read(l.machine("cp1"), plan.Path)), `"foundUntil":"2020-01-01T00:00:00Z"`)
	l.assertExact()
	l.assertLockExclusive()

	kubeconfig := l.file(first.Kubeconfig)
	if info, err := os.Stat(filepath.Join(l.dir, first.Kubeconfig)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the kubeconfig: %v, %v", info, err)
	}
	nodes, err := l.machine("w1").RunInput(l.ctx, strings.NewReader(kubeconfig), "sh", "-c", "cat >/run/k && kubectl --kubeconfig /run/k get nodes -o name")
	if err != nil || strings.Count(nodes, "node/") != 5 {
		t.Errorf("with the kubeconfig, kubectl lists %q: %v", nodes, err)
	}

	before := l.fingerprints()
	second := l.expect(0, fiveDone, "apply")
	if second.took > 5*time.Second {
		t.Errorf("the second run took %s", second.took)
	}
	if after := l.fingerprints(); after != before || l.file(second.Kubeconfig) != kubeconfig || l.file("lab.secrets.yaml") != secrets {
		t.Errorf("the second run changed something; the hosts before:\n%s\nand after:\n%s", before, after)
	}

	// sudo logs every command line, so the journal would have a secret that was on one.
	token := regexp.MustCompile(`workerToken: *"?\w+\.(\w+)`).FindStringSubmatch(secrets)[1]
	for _, n := range l.nodes {
		journal := l.run(n.Machine, "journalctl", "--no-pager", "--all")
		l.assertMentions(n.Name+"'s journal", journal, "Accepted publickey for "+sshUser+" from "+l.bastion.Address.String(), "COMMAND=/bin/sh")
		if text := journal + first.events; strings.Contains(text, token) || strings.Contains(text, "PRIVATE KEY") {
			t.Errorf("%s: a secret is in the journal or in apply's output", n.Name)
		}
		if mode := l.run(n.Machine, "stat", "-c", "%a %U", plan.Path); mode != "600 root\n" {
			t.Errorf("%s: the plan is %s", n.Name, mode)
		}
	}
}

// fingerprints changes if any of Joinery's or kubeadm's files is written, or a service restarted.
func (l *laptop) fingerprints() (text string) {
	for _, n := range l.nodes {
		text += l.run(n.Machine, "sh", "-c", `
			find /etc/joinery /var/lib/joinery /run/joinery /etc/kubernetes /usr/local/bin/joinery-runner /etc/systemd/system/joinery.service -printf '%p %i %C@\n' | sort
			systemctl show --property=InvocationID,ExecMainStartTimestampMonotonic joinery kubelet`)
	}
	return text
}

// TestSSHApplyKilled kills apply while the cluster is being founded. The next run has the
// hosts in another order, and a worker is still off.
func TestSSHApplyKilled(t *testing.T) {
	l := newLaptop(t, userdata.NewSpec(3, 2))
	l.writeSpec()
	founder, absent := l.machine("cp1"), l.machine("w2")
	l.boot(append(l.controlPlanes(), l.machine("w1"))...)

	cmd := l.command("apply")
	var output strings.Builder
	cmd.Stderr = &output
	l.must(l.StartAsOperator(cmd))
	err := lab.Await(l.ctx, 2*time.Minute, func(context.Context) error {
		_, err := founder.Stat("/etc/kubernetes/manifests/etcd.yaml")
		return err
	})
	l.must(cmd.Process.Kill())
	if ended := cmd.Wait(); err != nil || fmt.Sprint(ended) != "signal: killed" || isDone(founder) {
		t.Fatalf("apply was not killed halfway: %v, %v\n%s", err, ended, &output)
	}
	l.assertMentions("the plain lines", output.String(), "cp1: upload: ", "w2: connect: cannot reach "+absent.Address.String())
	invocation := func() string { return l.run(founder, "systemctl", "show", "--property=ExecMainPID", "joinery") }
	runner := invocation()
	l.await(10*time.Second, func(ctx context.Context) error {
		if left, err := l.machine("w1").Run(ctx, "pgrep", "--list-full", "--exact", "sudo"); err == nil {
			return fmt.Errorf("the killed run's script is still on w1: %s", left)
		}
		return nil
	})

	l.nodes[0], l.nodes[2] = l.nodes[2], l.nodes[0]
	l.writeSpec()
	partial := l.expect(1, "cp3=done cp2=done cp1=done w1=done w2=unreachable", "apply", applyLimit, "--connect-timeout=10s")
	l.assertMentions("the summary", partial.Message+"\n"+partial.Hosts[4].Message+"\n"+partial.Kubeconfig, "not done: w2", "cannot reach", "lab.kubeconfig")
	if now := invocation(); now != runner {
		t.Errorf("the founder's runner was restarted: %s, then %s", runner, now)
	}
	for _, m := range l.controlPlanes() {
		var got plan.Plan
		l.must(json.Unmarshal(l.read(m, plan.Path), &got))
		if (got.Role == plan.FirstControlPlane) != (m == founder) {
			t.Errorf("%s has the plan of a %s", m.Name, got.Role)
		}
	}

	l.nodeNames = map[*lab.Machine]string{absent: "late"}
	l.writeSpec()
	l.boot(absent)
	l.expect(0, "cp3=done cp2=done cp1=done w1=done late=done", "apply", applyLimit)
	l.assertExact()
}
