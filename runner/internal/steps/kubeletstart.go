package steps

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/joinery/joinery/internal/remote/rest"
	"github.com/joinery/joinery/runner/failure"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
)

const (
	kubeletPort = "10250"
	// kubeletSettles is how long a kubelet has to stay up, or down, before that means something.
	kubeletSettles = 5 * time.Second
	// nudgeEvery is how long the kubelet is left alone while the runner waits for it.
	nudgeEvery = 45 * time.Second
)

func (n *Node) kubeletStarted() bool { return n.kubeletSeen }

// startKubelet configures and starts the kubelet, and checks that it runs under
// the node's name. Under another, a control plane would get into etcd and never be marked.
func (n *Node) startKubelet(ctx context.Context) error {
	if !n.journal.Passed(stepKubeletStart) {
		if err := n.configureKubelet(ctx); err != nil {
			return err
		}
	}

	pid, name, err := host.RunningKubelet(ctx)
	if err != nil {
		return err
	}
	settled := n.kubeletPID.See(pid) >= kubeletSettles
	switch {
	case pid == "" && settled:
		return n.explainDeadKubelet(ctx)
	case pid == "" || !settled && !rest.Listening(ctx, "127.0.0.1", kubeletPort):
		return engine.Wait("the kubelet to start", "see `journalctl -u kubelet`")
	}
	hostname, err := host.Name()
	if err != nil {
		return err
	}
	if name = cmp.Or(name, hostname); name != n.name {
		return engine.Alert(fmt.Sprintf("the kubelet to run under the name %s, not %s", n.name, name),
			"something overrides kubeadm's --hostname-override; take that out and restart the kubelet")
	}
	n.kubeletSeen = true
	return nil
}

func (n *Node) configureKubelet(ctx context.Context) error {
	// kubeadm would keep a half-written ca.crt.
	if err := n.dir.WriteSecrets(n.secretsOnDisk()); err != nil {
		return err
	}
	// A kubelet with its own certificate was configured just before a crash, and
	// kubeadm would now refuse because of the machine's own Node.
	if _, err := n.dir.KubeletCert(); err != nil {
		if err := n.phases(ctx, "kubelet-start"); err != nil {
			return err
		}
		n.kubeletRestarted = time.Now()
	}
	return n.pass(stepKubeletStart)
}

func (n *Node) explainDeadKubelet(ctx context.Context) error {
	if _, err := kubeadm.RemoveDamagedServingCert(); err != nil {
		return err
	}
	if err := n.nudgeKubelet(ctx); err != nil {
		return err
	}
	if diagnosis := failure.Classify(host.Kubelet.Log(ctx)); diagnosis.Known {
		return engine.Fail("the kubelet does not stay up: "+diagnosis.Cause, diagnosis.Advice)
	}
	return engine.Fail("the kubelet does not stay up", "see `journalctl -u kubelet`")
}

// restartKubelet also ends every back-off that the kubelet is in, its own and its
// pods'. Running containers are not disturbed.
func (n *Node) restartKubelet(ctx context.Context) error {
	n.kubeletRestarted = time.Now()
	return host.Kubelet.Do(ctx, "restart")
}

// nudgeKubelet restarts the kubelet unless that, or the start of this run, was recent.
func (n *Node) nudgeKubelet(ctx context.Context) error {
	if time.Since(n.kubeletRestarted) < nudgeEvery || time.Since(n.began) < nudgeEvery {
		return nil
	}
	n.log.InfoContext(ctx, "restarting the kubelet, to end any back-off")
	return n.restartKubelet(ctx)
}
