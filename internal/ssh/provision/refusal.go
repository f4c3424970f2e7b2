package provision

import (
	"fmt"
	"slices"

	"github.com/joinery/joinery/internal/spec"
	"github.com/joinery/joinery/runner/plan"
)

// refusal is why something is left undone.
type refusal struct{ cause, advice string }

func (r *refusal) Error() string { return r.cause + "; " + r.advice }

func refusef(advice, format string, args ...any) *refusal {
	return &refusal{cause: fmt.Sprintf(format, args...), advice: advice}
}

// notOurs returns why neither apply nor reset may touch a host, or nil.
func notOurs(c identity, f *facts) *refusal {
	switch {
	case f.hasPlan() && f.plan.ca != c.ca && f.plan.Cluster == c.name:
		return refusef("name the secrets file that it was made with, with --secrets", "it belongs to a cluster that is also named %s, and has other secrets", c.name)
	case f.hasPlan() && f.plan.ca != c.ca:
		return refusef("take it out with `joinery reset` and that cluster's spec, or `joinery-runner leave` on the host",
			"it belongs to another cluster, %s", f.plan.Cluster)
	case f.foreign(c):
		return refusef("take it out of that cluster and clean it, as with `kubeadm reset`", "it belongs to another cluster: it has that one's files in /etc/kubernetes")
	case f.damaged != "":
		return refusef("restore that file, or replace the machine", "the runner's %s on it is damaged, so there is no telling what it holds", f.damaged)
	case !f.hasPlan() && !f.leaving && (len(f.kubeadmFiles) > 0 || f.outcome != ""):
		return refusef("if Joinery did not make it, take it out of the spec; otherwise restore "+plan.Path, "it is a node, and has no plan")
	}
	return nil
}

// unfit returns why apply leaves a host alone, or nil.
func unfit(c identity, h *Host, f *facts) *refusal {
	if r := notOurs(c, f); r != nil {
		return r
	}
	reset := "run `joinery reset SPEC " + h.Label + "` first"
	switch {
	case f.system != "Linux" || !f.systemd:
		return refusef("use a machine that runs both", "the runner needs Linux and systemd")
	case !slices.Contains(spec.Architectures, f.architecture):
		return refusef("use an amd64 or arm64 machine", "there is no runner for its processor, %s", f.architecture)
	case f.leaving:
		return refusef(reset, "it has begun to leave the cluster")
	case f.outcome != "" && !f.has("kubelet.conf"):
		return refusef(reset, "it was a node, and has lost its kubelet.conf")
	case f.hasPlan() && f.plan.Pool != h.pool:
		return refusef("to change its role, "+reset, "it is %s, and the spec lists it as %s", describeRole(f.plan.Pool), describeRole(h.pool))
	}
	return nil
}

func describeRole(pool string) string {
	if pool == "" {
		return "a control plane"
	}
	return "a worker in the pool " + pool
}
