package spec

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/joinery/joinery/internal/node/pattern"
	"github.com/joinery/joinery/internal/spec/platform"
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// checkNodes lays each role's node block over the cluster's, and that over the platform's.
func checkNodes(s *Spec, top yamldoc.Place) {
	target, _ := platform.Lookup(s.Platform)
	s.completeNode(top.At("node"), &s.Node, Node{Name: target.NodeName, ProviderID: target.ProviderID}, s.machines())
	s.completeNode(top.At("controlPlane", "node"), &s.ControlPlane.Node, s.Node, s.ControlPlane.Count)
	for i := range s.Workers {
		s.completeNode(top.At("workers").Index(i).At("node"), &s.Workers[i].Node, s.Node, s.Workers[i].Count)
	}
}

var (
	interfaceName = regexp.MustCompile(`^[\w.@-]{1,15}$`)
	// kubeadm writes the kubelet's arguments unquoted.
	providerID = regexp.MustCompile(`^[\w.:/@=+-]+$`)
)

// completeNode checks the fields that are written, even as empty, and inherits the others.
func (s *Spec) completeNode(at yamldoc.Place, node *Node, inherited Node, machines int) {
	if field := at.At("name"); !field.Exists() {
		node.Name = inherited.Name
	} else if name, ok := tryPattern(field, node.Name, machines); ok && len(validation.IsDNS1123Subdomain(strings.ToLower(name))) > 0 {
		field.Errorf("this cannot give a valid name; around the facts use letters, digits, hyphens and dots, with a letter or digit at each end")
	}
	if field := at.At("providerID"); !field.Exists() {
		node.ProviderID = inherited.ProviderID
	} else if id, ok := tryPattern(field, node.ProviderID, machines); ok && !providerID.MatchString(id) {
		field.Errorf("this cannot give a valid provider ID; around the facts use letters, digits and _.:/@=+-")
	}
	if field := at.At("interface"); !field.Exists() {
		node.Interface = inherited.Interface
	} else if node.Interface != "" && !interfaceName.MatchString(node.Interface) {
		field.Errorf("expected one interface's name, such as eth1; to choose by address, use addressRanges")
	}
	if field := at.At("addressRanges"); !field.Exists() {
		node.AddressRanges = inherited.AddressRanges
	} else {
		s.checkAddressRanges(field, node.AddressRanges)
	}
}

// tryPattern returns what a pattern gives on some machine, unless it is empty or wrong.
func tryPattern(at yamldoc.Place, text string, machines int) (string, bool) {
	sample, err := pattern.Expand(text, func(string) (string, error) { return "a", nil })
	switch {
	case text == "":
	case err != nil:
		at.Errorf("%v", err)
	case sample == text && machines > 1:
		at.Errorf("%d machines would share this; put in a fact that differs between them, such as {%s}", machines, pattern.InstanceID)
	default:
		if machines > 1 && !strings.Contains(strings.ReplaceAll(text, "{"+pattern.Zone+"}", ""), "{") {
			at.Warnf("machines in one zone would share this; put in a fact that differs between them, such as {%s}", pattern.InstanceID)
		}
		return sample, true
	}
	return "", false
}

func (s *Spec) checkAddressRanges(list yamldoc.Place, texts []string) {
	for i, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		switch at := list.Index(i); {
		case err != nil || prefix.Addr().Is4In6():
			at.Errorf("expected one range, such as 192.0.2.0/24 or 2001:db8::/64, found %q", text)
		case prefix != prefix.Masked():
			at.Errorf("%s does not start its range; did you mean %s?", text, prefix.Masked())
		case !slices.Contains(s.families(), familyOf(prefix)):
			at.Errorf("the cluster does not use %s; add a range of that family to network.serviceCIDRs, or remove this one", familyOf(prefix))
		default:
			texts[i] = prefix.String()
			for _, own := range s.ownRanges() {
				if own.Bits() <= prefix.Bits() && own.Overlaps(prefix) {
					at.Warnf("%s is inside the cluster's own range %s, where no machine's address belongs; set another range under network", prefix, own)
				}
			}
		}
	}
}

// Identity returns a role's node block as the runner takes it.
func (s *Spec) Identity(node Node) plan.Identity {
	identity := plan.Identity{Name: node.Name, ProviderID: node.ProviderID, Interface: node.Interface, AddressRanges: node.AddressRanges}
	// In the plain case the kubelet finds its address by itself.
	if s.CloudProvider == CloudProviderExternal || node.Interface != "" || len(node.AddressRanges) > 0 || slices.Contains(s.families(), plan.IPv6) {
		identity.Families = s.families()
	}
	return identity
}

// ControlPlaneIdentity keeps a kubelet from taking the virtual IP for its machine's address.
func (s *Spec) ControlPlaneIdentity() plan.Identity {
	identity := s.Identity(s.ControlPlane.Node)
	if s.ControlPlane.VirtualIP != nil {
		identity.Families = s.families()
	}
	return identity
}

// families are those of the service ranges, in their order.
func (s *Spec) families() (families []plan.Family) {
	for _, text := range s.Network.ServiceCIDRs {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			families = append(families, familyOf(prefix))
		}
	}
	if len(families) == 0 {
		return []plan.Family{familyOf(kubeadmServiceRange)}
	}
	return families
}

func familyOf(prefix netip.Prefix) plan.Family {
	if prefix.Addr().Is4() {
		return plan.IPv4
	}
	return plan.IPv6
}

func (s *Spec) machines() int {
	count := s.ControlPlane.Count
	for _, pool := range s.Workers {
		count += pool.Count
	}
	return count
}
