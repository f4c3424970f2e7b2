package provision

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

// labels are the ways to speak of a host, shortest first. The spec's checks make the last unique.
func (h *Host) labels() []string {
	withPort := net.JoinHostPort(h.machine.Address, strconv.Itoa(cmp.Or(h.machine.Port, 22)))
	labels := []string{h.machine.Name, h.machine.Address, withPort}
	if h.target.Bastion != nil {
		labels = append(labels, h.target.Bastion.Address+"/"+withPort)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return label == "" })
}

func label(hosts []*Host) {
	uses := map[string]int{}
	for _, h := range hosts {
		for _, label := range slices.Compact(h.labels()) {
			uses[label]++
		}
	}
	for _, h := range hosts {
		for _, h.Label = range h.labels() {
			if uses[h.Label] == 1 {
				break
			}
		}
	}
}

// Find returns the one host that goes by a name or an address.
func (c *Cluster) Find(name string) (*Host, error) {
	var found []*Host
	for _, h := range c.Hosts {
		if h.Label == name {
			return h, nil
		}
		if slices.Contains(h.labels(), name) || name != "" && h.machine.PrivateAddress == name {
			found = append(found, h)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("the spec has no host %q, only %s", name, list(c.Hosts))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q may mean %s", name, list(found))
}

// list names hosts in a sentence.
func list(hosts []*Host) string {
	const most = 8
	var labels []string
	for _, h := range hosts[:min(len(hosts), most)] {
		labels = append(labels, h.Label)
	}
	if len(hosts) > most {
		labels = append(labels, fmt.Sprint(len(hosts)-most, " more"))
	}
	if last := len(labels) - 1; last > 0 {
		return strings.Join(labels[:last], ", ") + " and " + labels[last]
	}
	return strings.Join(labels, "")
}
