package spec

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/kubernetes/cmd/kubeadm/app/apis/kubeadm/v1beta4"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// maskArg is the controller manager's argument for the size of a node's subnet.
// With -ipv4 or -ipv6 after it, it is for one family.
const maskArg = "node-cidr-mask-size"

func (r addressRange) maskArg() string {
	if r.Addr().Is4() {
		return maskArg + "-ipv4"
	}
	return maskArg + "-ipv6"
}

// checkNodeSubnets makes sure that the controller manager can give every node a part of each pod range.
func checkNodeSubnets(s *Spec, top yamldoc.Place, pods []addressRange) {
	args := s.Kubeadm.Cluster.ControllerManager.ExtraArgs
	allocates := true
	if on, err := strconv.ParseBool(lastArg(args, "allocate-node-cidrs")); err == nil {
		allocates = on
	}
	if allocates && len(pods) > 0 {
		checkMaskArgs(top.At("kubeadm", "clusterConfiguration", "controllerManager", "extraArgs"), args, pods)
	}
	for _, r := range pods {
		usual := 64
		if r.Addr().Is4() {
			usual = 24
		}
		own, _ := strconv.Atoi(lastArg(args, r.maskArg()))
		general, _ := strconv.Atoi(lastArg(args, maskArg))
		if len(pods) > 1 {
			general = 0
		}
		// kubeadm checks the range without looking at the general argument.
		checkSplit(r, cmp.Or(own, usual))
		if mask := cmp.Or(own, general, usual); allocates && checkSplit(r, mask) && 1<<(mask-r.Bits()) < s.machines() {
			r.at.Errorf("%s has room for %d nodes at a /%d each, and the spec has %d; use a larger range", r, 1<<(mask-r.Bits()), mask, s.machines())
		}
	}
}

func checkSplit(r addressRange, mask int) (ok bool) {
	const mostBits = 16
	if ok = mask >= r.Bits() && mask <= r.Bits()+mostBits; !ok {
		r.at.Errorf("kubeadm cannot split %s into a /%d for each node; use a prefix from /%d to /%d, or set the controller manager's %s",
			r, mask, max(mask-mostBits, 0), mask, r.maskArg())
	}
	return ok
}

// checkMaskArgs finds those with which the controller manager exits.
func checkMaskArgs(list yamldoc.Place, args []v1beta4.Arg, pods []addressRange) {
	for i, arg := range args {
		if !slices.Contains([]string{maskArg, maskArg + "-ipv4", maskArg + "-ipv6"}, arg.Name) || arg.Value != lastArg(args, arg.Name) {
			continue
		}
		at := list.Index(i)
		pod := slices.IndexFunc(pods, func(r addressRange) bool { return arg.Name == maskArg || arg.Name == r.maskArg() })
		switch mask, err := strconv.Atoi(arg.Value); {
		case err != nil:
			at.At("value").Errorf("expected a prefix length without a slash, such as 25, found %q", arg.Value)
		case mask == 0:
		case pod < 0:
			at.At("name").Errorf("network.podCIDRs has no range of this family; remove the argument")
		case arg.Name == maskArg && len(pods) > 1:
			at.At("name").Errorf("a dual-stack cluster takes %[1]s-ipv4 and %[1]s-ipv6; use those", maskArg)
		case arg.Name != maskArg && cmp.Or(lastArg(args, maskArg), "0") != "0":
			at.At("name").Errorf("this and %s exclude each other; keep one", maskArg)
		case mask > pods[pod].Addr().BitLen():
			at.At("value").Errorf("an address has only %d bits; use a shorter prefix", pods[pod].Addr().BitLen())
		}
	}
}
