package cluster

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/joinery/joinery/internal/spec"
)

// guessPools returns the pools that a worker without a record may be in. The
// runners of the first release publish none, and nothing on a Node names its pool.
func guessPools(pools []spec.Pool, m Machine, node *corev1.Node) (names []string) {
	var fits []spec.Pool
	for _, pool := range pools {
		if slices.ContainsFunc(pool.Hosts, m.is) {
			return []string{pool.Name}
		}
		if hasLabels(node.Labels, pool.Labels) {
			fits = append(fits, pool)
		}
	}
	// A controller may have lifted a taint, so taints only choose among pools that fit.
	if tainted := slices.DeleteFunc(slices.Clone(fits), func(p spec.Pool) bool { return !hasTaints(node.Spec.Taints, p.NodeTaints()) }); len(tainted) > 0 {
		fits = tainted
	}
	for _, pool := range fits {
		// A pool without labels fits every Node, but explains none as well as one with labels does.
		if !slices.ContainsFunc(fits, func(other spec.Pool) bool { return includes(other, pool) && !includes(pool, other) }) {
			names = append(names, pool.Name)
		}
	}
	return names
}

func includes(a, b spec.Pool) bool {
	return hasLabels(a.Labels, b.Labels) && hasTaints(a.NodeTaints(), b.NodeTaints())
}

func hasLabels(have, want map[string]string) bool {
	for key, value := range want {
		if found, ok := have[key]; !ok || found != value {
			return false
		}
	}
	return true
}

func hasTaints(have, want []corev1.Taint) bool {
	return !slices.ContainsFunc(want, func(w corev1.Taint) bool {
		return !slices.ContainsFunc(have, func(h corev1.Taint) bool { return h.MatchTaint(&w) && h.Value == w.Value })
	})
}

// is reports whether a host of the spec is this machine, as far as the cluster knows its addresses.
func (m Machine) is(host spec.Machine) bool {
	address := cmp.Or(host.Name, host.PrivateAddress, host.Address)
	return address != "" && slices.ContainsFunc(m.addresses, func(a string) bool { return strings.EqualFold(a, address) })
}
