package status

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/progress"
)

// sighting is everything that the cluster holds about one machine. It has a node, a record or both.
type sighting struct {
	node   *corev1.Node
	record *record
	// claimed means that a runner holds the Node's name, which it does until it ends.
	claimed bool
}

type record struct {
	progress.Record
	age time.Duration
}

func (f facts) record(object metav1.ObjectMeta) *record {
	decoded, err := progress.Decode(object.Annotations[progress.Key])
	if err != nil {
		return nil
	}
	return &record{decoded, f.age(object)}
}

// silent reports whether a runner that should be at work has missed its heartbeats.
func (r *record) silent() bool { return !r.State.Final() && r.age > 3*progress.Heartbeat }

// sightings pairs Nodes with records. A name is not enough for that: a twin or a
// replacement has the name of a Node that is not its own.
func (f facts) sightings() (all []sighting) {
	byName, claimed := map[string][]*record{}, map[string]bool{}
	for _, lease := range f.leases {
		if r := f.record(lease.ObjectMeta); r != nil {
			byName[r.Name] = append(byName[r.Name], r)
		} else {
			claimed[lease.Name] = !f.expired(lease)
		}
	}
	for i := range f.nodes {
		node := &f.nodes[i]
		onNode := f.record(node.ObjectMeta)
		seen := sighting{node: node, record: onNode, claimed: claimed[node.Name]}
		byName[node.Name] = slices.DeleteFunc(byName[node.Name], func(r *record) bool {
			if r.BootID != node.Status.NodeInfo.BootID && (onNode == nil || r.ID != onNode.ID) {
				// Another machine's, unless it is from an earlier life of this one.
				return r.age > f.now.Sub(node.CreationTimestamp.Time) && (r.State.Final() || r.silent())
			}
			if seen.record == nil || r.age < seen.record.age && (r.ID != seen.record.ID || seen.record.State != event.Done) {
				seen.record = r
			}
			return true
		})
		all = append(all, seen)
	}
	for _, records := range byName {
		// Of the disks that one machine has had, the last speaks for it.
		slices.SortFunc(records, func(a, b *record) int { return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.age, b.age)) })
		for _, r := range slices.CompactFunc(records, func(a, b *record) bool { return a.Address == b.Address }) {
			all = append(all, sighting{record: r})
		}
	}
	return all
}

// machine leaves the pool of a worker without a record, and the problem, to the caller.
func (s sighting) machine() Machine {
	m := Machine{Role: worker}
	if r := s.record; r != nil {
		m.Name, m.Address, m.Pool, m.addresses = r.Name, r.Address, r.Pool, []string{r.Address}
		m.Runner = &Runner{Event: r.Event, LastError: r.LastError, AgeSeconds: int(r.age.Seconds())}
		if r.Pool == "" {
			m.Role = controlPlane
		}
	}
	if s.node != nil {
		m.Name = s.node.Name
		m.Node = &Node{Version: progress.Clean(s.node.Status.NodeInfo.KubeletVersion), Ready: progress.Clean(string(s.ready().Status))}
		for _, address := range s.node.Status.Addresses {
			m.addresses = append(m.addresses, address.Address)
			if address.Type == corev1.NodeInternalIP {
				m.Address = cmp.Or(m.Address, progress.Clean(address.Address))
			}
		}
		if s.marked() {
			m.Role, m.Pool = controlPlane, ""
		}
	}
	m.addresses = append(m.addresses, m.Name)
	return m
}

func (s sighting) marked() bool {
	_, ok := s.node.Labels["node-role.kubernetes.io/control-plane"]
	return ok
}

func (s sighting) ready() corev1.NodeCondition {
	for _, condition := range s.node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{Status: corev1.ConditionUnknown}
}
