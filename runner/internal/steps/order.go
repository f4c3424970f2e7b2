// Package steps holds what the runner does to a machine: one file for each step,
// and their order in this one.
package steps

import (
	"slices"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/protocol/membership"
	"github.com/joinery/joinery/runner/plan"
)

// The steps that the journal remembers. These names are part of its format.
const (
	stepPreflight        = "preflight"
	stepPrepare          = "prepare"
	stepKubeletStart     = "kubelet-start"
	stepConfigure        = "configure"
	stepPublish          = "publish"
	stepKubeletBootstrap = "kubelet-bootstrap"
	stepMark             = "mark-control-plane"
)

const (
	// limit is many times what a phase takes, and far less than kubeadm's own timeouts.
	limit     = 45 * time.Second
	pullLimit = 10 * time.Minute

	// eager is for a control plane's cheap looks, since the cluster waits for those few machines, and for short local waits.
	eager = 75 * time.Millisecond
	// patient is for workers, of which thousands may be waiting for one API server.
	patient = time.Second
)

// Steps returns the steps for this machine, as far as they are decided.
func (n *Node) Steps() []engine.Step {
	poll := eager
	if !n.isControlPlane() {
		poll = patient
	}
	var (
		resume    = engine.Step{Name: "resume", Limit: limit, Run: n.resume, Done: func() bool { return !n.resuming }}
		secrets   = engine.Step{Name: "secrets", Limit: n.secretsLimit(), Run: n.fetchSecrets, Done: n.hasSecrets}
		identity  = engine.Step{Name: "identity", Limit: limit, Run: n.findIdentity}
		images    = engine.Step{Name: "images", Limit: pullLimit, Run: n.pullImages, Done: n.hasImages}
		decide    = engine.Step{Name: "decide", Limit: limit, Run: n.decide, Done: n.decided}
		cluster   = engine.Step{Name: "cluster", Limit: limit, Poll: poll, Run: n.awaitCluster, Done: n.hasCluster}
		name      = engine.Step{Name: "name", Limit: limit, Run: n.claimName, Done: n.hasName}
		preflight = engine.Step{Name: stepPreflight, Limit: limit, Run: n.preflight, Done: n.passed(stepPreflight)}
		prepare   = engine.Step{Name: stepPrepare, Limit: limit, Run: n.prepare, Done: n.prepared}
		kubelet   = engine.Step{Name: stepKubeletStart, Limit: limit, Poll: eager, Run: n.startKubelet, Done: n.kubeletStarted}
		joinEtcd  = engine.Step{Name: "join-etcd", Limit: membership.AttemptLimit, Run: n.joinEtcd, Done: n.inEtcd}
		apiServer = engine.Step{Name: "api-server", Limit: limit, Poll: poll, Run: n.awaitAPIServer}
		configure = engine.Step{Name: stepConfigure, Limit: limit, Poll: poll, Run: n.configure, Done: n.passed(stepConfigure)}
		publish   = engine.Step{Name: stepPublish, Limit: limit, Run: n.publish, Done: n.passed(stepPublish)}
		bootstrap = engine.Step{Name: stepKubeletBootstrap, Limit: limit, Run: n.bootstrapKubelet, Done: n.kubeletBootstrapped}
		mark      = engine.Step{Name: stepMark, Limit: limit, Poll: poll, Run: n.markControlPlane, Done: n.passed(stepMark)}
	)
	type steps = []engine.Step

	machine := slices.Concat(steps{secrets, identity}, n.hostSteps(), n.beforeSteps(), steps{images}, n.externalEtcdSteps())

	// What the user adds needs a verified node, and must leave one.
	ending := steps{{Name: "verify", Limit: limit, Run: n.finish}}
	if extras := slices.Concat(n.addonSteps(), n.afterSteps()); len(extras) > 0 {
		ending = slices.Concat(steps{{Name: "verify", Limit: limit, Run: n.verify}}, extras, steps{{Name: "finish", Limit: limit, Run: n.finish}})
	}

	switch {
	case n.plan.Role == plan.Worker:
		return slices.Concat(machine, steps{cluster, name, preflight, kubelet, bootstrap}, ending)
	case n.founds():
		return slices.Concat(steps{resume}, machine, steps{preflight, prepare, kubelet}, n.earlyVirtualIPSteps(),
			steps{apiServer, configure}, n.virtualIPSteps(), steps{publish}, ending)
	default:
		return slices.Concat(steps{resume}, machine,
			steps{decide, cluster, name, preflight, prepare, kubelet, joinEtcd, apiServer, bootstrap, mark}, n.virtualIPSteps(), ending)
	}
}

// founds reports whether this machine has decided to found the cluster. Once preflight
// has passed, that overrides every later probe, or a founder that crashed would join itself.
func (n *Node) founds() bool { return n.journal.State().Decision == journal.Found }

func (n *Node) passed(step string) func() bool {
	return func() bool { return n.journal.Passed(step) }
}

// pass records a step once what kubeadm wrote for it would survive a power cut.
func (n *Node) pass(step string) error {
	if err := n.dir.Sync(); err != nil {
		return err
	}
	return n.journal.Pass(step)
}
