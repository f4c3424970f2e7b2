package provision

import (
	"fmt"
	"slices"

	"github.com/joinery/joinery/internal/cli/display"
	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/spec"
	"github.com/joinery/joinery/runner/plan"
)

// refusal is why something is left undone.
type refusal struct{ event.Event }

func (r *refusal) Error() string { return r.Text() }
func (r *refusal) Unwrap() error { return &event.Error{Event: r.Event} }

// refusef takes one of the runner's reasons where the cause is the same.
func refusef[R event.Reason | event.Fatal](reason R, advice, format string, args ...any) *refusal {
	return &refusal{event.Event{State: display.Refused, Kind: event.Failed, Reason: event.Reason(reason), Message: fmt.Sprintf(format, args...), Advice: advice}}
}

// checkOwner returns why neither apply nor reset may touch a host, or nil.
func checkOwner(c identity, f *facts) *refusal {
	switch {
	case f.hasPlan() && f.plan.ca != c.ca && f.plan.Cluster == c.name:
		return refusef(otherSecrets, "name the secrets file that it was made with, with --secrets", "it belongs to a cluster that is also named %s, and has other secrets", c.name)
	case f.hasPlan() && f.plan.ca != c.ca:
		return refusef(event.ForeignData, "take it out with `joinery reset` and that cluster's spec, or `joinery-runner leave` on the host",
			"it belongs to another cluster, %s", f.plan.Cluster)
	case f.foreign(c):
		return refusef(event.ForeignData, "take it out of that cluster and clean it, as with `kubeadm reset`", "it belongs to another cluster: it has that one's files in /etc/kubernetes")
	case f.planDamaged:
		return refusef(event.PlanInvalid, "restore that file, or replace the machine", "the runner's plan on it is damaged, so there is no telling what it holds")
	case f.journalNewer:
		return refusef(event.JournalUnusable, "use a newer joinery", "the runner's journal on it is from a newer release, so there is no telling what it holds")
	// A worker's runner goes on from what it observes.
	case f.journalDamaged && f.plan.Role != plan.Worker:
		return refusef(event.JournalUnusable, "restore that file, or replace the machine", "the runner's journal on it is damaged, so there is no telling what it holds")
	case !f.hasPlan() && !f.leaving && (len(f.kubeadmFiles) > 0 || f.outcome != ""):
		return refusef(event.PlanInvalid, "if Joinery did not make it, take it out of the spec; otherwise restore "+plan.Path, "it is a node, and has no plan")
	}
	return nil
}

// checkForApply returns why apply leaves a host alone, or nil.
func checkForApply(c identity, h *Host, f *facts) *refusal {
	if r := checkOwner(c, f); r != nil {
		return r
	}
	reset := "run `joinery reset SPEC " + h.Label + "` first"
	switch {
	case f.system != "Linux" || !f.systemd:
		return refusef(unsupportedHost, "use a machine that runs both", "the runner needs Linux and systemd")
	case !slices.Contains(spec.Architectures, f.architecture):
		return refusef(unsupportedHost, "use an amd64 or arm64 machine", "there is no runner for its processor, %s", f.architecture)
	case f.cloned:
		return refusef(event.DiskCloned, reset+"; that leaves the other machine alone", "its disk is a clone of another machine's")
	case f.leaving, f.pending != nil && !f.hasPlan():
		return refusef(event.Leaving, reset, "it has begun to leave the cluster")
	case f.outcome != "" && !f.has("kubelet.conf"):
		return refusef(needsReset, reset, "it was a node, and has lost its kubelet.conf")
	case f.hasPlan() && f.plan.Pool != h.pool:
		return refusef(event.PlanChanged, "to change its role, "+reset, "it is %s, and the spec lists it as %s", describeRole(f.plan.Pool), describeRole(h.pool))
	}
	return nil
}

func describeRole(pool string) string {
	if pool == "" {
		return "a control plane"
	}
	return "a worker in the pool " + pool
}
