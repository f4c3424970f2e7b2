package provision

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/remote/drain"
	"github.com/joinery/joinery/internal/remote/kube"
)

const (
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"
	// resetLabel records that a Node was proved to be a host's, since cleaning
	// takes the proof away. No kubelet may write a label with this prefix.
	resetLabel = "node-restriction.kubernetes.io/joinery-reset"
)

// resetLabelValue no longer matches once another machine has taken the Node over.
func resetLabelValue(h *Host, node kube.Node) string {
	sum := sha256.Sum256([]byte(h.labels()[len(h.labels())-1] + " " + node.Status.NodeInfo.BootID))
	return fmt.Sprintf("%x", sum[:16])
}

// ownsNode decides whether the Node that a worker names is to be drained and deleted with it. The
// worker's word is enough to spare a Node. To remove one takes proof, and the error says what is lacking.
func ownsNode(all []*Host, h *Host, f *facts, node kube.Node) (bool, error) {
	name := node.Metadata.Name
	if node.Metadata.Labels[resetLabel] == resetLabelValue(h, node) {
		return true, nil
	}
	mine := func(address string) bool {
		// A clone's journal has the address of the original, whose kubelet is well.
		return slices.Contains(f.addresses, address) || address == h.machine.PrivateAddress ||
			address == f.identity().Address && node.Ready() != "True"
	}
	if !drain.Owns(node, f.bootID, mine) {
		return false, nil
	}

	var doubt string
	_, isControlPlane := node.Metadata.Labels[controlPlaneLabel]
	switch listed := listedAs(all, node); {
	case isControlPlane:
		doubt = "that is a control plane's"
	case len(listed) > 0 && !slices.Contains(listed, h):
		doubt = "by the spec that is the Node of " + list(listed)
	case len(listed) == 1, f.kubeletName == name:
		return true, nil
	default:
		doubt = "neither the spec nor its kubelet's certificate shows that"
	}
	return false, event.Fail(nodeUnproved, "it says that its Node is "+name+", but "+doubt, "if that is true, drain and delete the Node yourself")
}

// listedAs returns the hosts that the spec gives a Node's name, or failing that one of its addresses.
func listedAs(all []*Host, node kube.Node) []*Host {
	has := func(address string) bool {
		return slices.ContainsFunc(node.Status.Addresses, func(a kube.NodeAddress) bool { return a.Address == address })
	}
	for _, matches := range []func(*Host) bool{
		func(h *Host) bool { return h.machine.Name == node.Metadata.Name },
		func(h *Host) bool { return has(h.machine.PrivateAddress) },
		func(h *Host) bool { return has(h.machine.Address) },
	} {
		if found := slices.DeleteFunc(slices.Clone(all), func(h *Host) bool { return !matches(h) }); len(found) > 0 {
			return found
		}
	}
	return nil
}
