package steps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/internal/node/pattern"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine/host"
	"github.com/joinery/joinery/runner/internal/machine/instance"
	"github.com/joinery/joinery/runner/internal/protocol/claim"
	"github.com/joinery/joinery/runner/plan"
)

// cloudInitLimit keeps a command that never ends from holding the node back for good.
const cloudInitLimit = 10 * time.Minute

var nodeName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

// findIdentity settles the node's name and address. Once preflight has passed they
// go into certificates, so from then on the journal's are the ones that count.
func (n *Node) findIdentity(ctx context.Context) error {
	if err := n.awaitCloudInit(ctx); err != nil {
		return err
	}
	state, owner := n.journal.State(), n.owner()
	if n.journal.Passed(stepPreflight) {
		if state.Owner != owner {
			return engine.Stop("this machine began to join under another cluster's plan, or in another role",
				"give it its earlier userdata again, or replace it with a blank machine")
		}
		if n.isControlPlane() && !host.HasAddress(state.Address) {
			return engine.Wait("this machine to have the address "+state.Address+" again",
				"a control plane's address is in its certificates and in etcd; give it back, or replace the machine")
		}
	} else if err := n.observeIdentity(ctx, owner); err != nil {
		return err
	}

	state = n.journal.State()
	n.name, n.address = state.Name, state.Address
	if err := n.observeKubelet(); err != nil {
		return err
	}
	n.claim = &claim.Claim{Cluster: n.api, Name: n.name, ID: state.ID, BootID: n.bootID}
	go n.claim.Keep(n.background)
	if n.isControlPlane() {
		n.joiner = n.newJoiner()
	}
	n.log.InfoContext(ctx, fmt.Sprintf("this is %s at %s", n.name, n.address))
	return nil
}

func (n *Node) owner() string {
	role := "worker"
	if n.isControlPlane() {
		role = "control-plane"
	}
	return fmt.Sprintf("%s of CA %x", role, sha256.Sum256(n.ca.Cert.RawSubjectPublicKeyInfo))
}

// awaitCloudInit lets the user's own commands, which may name the machine, mount
// a volume or install Kubernetes, go first. If one of them is waiting for the
// runner, then it is the runner's turn.
func (n *Node) awaitCloudInit(ctx context.Context) error {
	if _, err := os.Stat(nodefile.Waiter); err == nil || time.Since(n.began) > cloudInitLimit {
		return nil
	}
	pending, err := host.CloudInit.Pending(ctx)
	if pending {
		return engine.Wait("cloud-init to finish", "see /var/log/cloud-init-output.log; the runner goes on without it after 10m")
	}
	return err
}

func (n *Node) observeIdentity(ctx context.Context, owner string) error {
	name, err := n.observeName(ctx)
	if err != nil {
		return err
	}
	family := plan.IPv4
	if families := n.plan.Identity.Families; len(families) > 0 {
		family = families[0]
	}
	address, err := n.observeAddress(family)
	if err != nil {
		return err
	}
	return n.journal.Update(func(s *journal.State) {
		if s.Owner != owner {
			// Nothing has been built yet, so another plan may start afresh.
			*s = journal.State{Version: s.Version, ID: s.ID, Owner: owner}
		}
		s.Name, s.Address = name, address
		reconsider(s)
	})
}

func (n *Node) observeName(ctx context.Context) (string, error) {
	name, err := n.expand(cmp.Or(n.plan.Identity.Name, "{"+pattern.Hostname+"}"))
	if err != nil {
		return "", err
	}
	name = strings.ToLower(name)
	forced, err := host.ForcedKubeletName(ctx)
	if err != nil {
		return "", err
	}
	if forced != "" && forced != name {
		n.log.WarnContext(ctx, fmt.Sprintf("the kubelet's own settings name it %s, not %s; kubeadm will use that name too", forced, name))
		name = forced
	}
	if name == "localhost" || name == "localhost.localdomain" || !nodeName.MatchString(name) {
		return "", engine.Alert(fmt.Sprintf("a name that a Node can have, which %q is not", name),
			"give each machine a hostname of its own, in letters, digits, dashes and dots, or change node.name in the spec")
	}
	return name, nil
}

func (n *Node) observeAddress(family plan.Family) (string, error) {
	address, err := host.Address(n.plan.Identity, family, n.plan.Endpoint)
	if err != nil {
		return "", engine.Wait("this machine to have an address ("+err.Error()+")",
			"check its network, and node.interface and node.addressRanges in the spec")
	}
	return address, nil
}

// observeKubelet finds what only the kubelet is told, which no certificate holds.
func (n *Node) observeKubelet() (err error) {
	n.nodeIPs = make([]string, len(n.plan.Identity.Families))
	for i, family := range n.plan.Identity.Families {
		if i == 0 && n.isControlPlane() {
			n.nodeIPs[i] = n.address
		} else if n.nodeIPs[i], err = n.observeAddress(family); err != nil {
			return err
		}
	}
	if n.providerID, err = n.expand(n.plan.Identity.ProviderID); err != nil {
		return err
	}
	// kubeadm writes the kubelet's arguments unquoted.
	if strings.ContainsAny(n.providerID, " \t\r\n\"'\\") {
		return engine.Stop(fmt.Sprintf("the provider ID %q holds a space or a quote", n.providerID), "change node.providerID in the spec")
	}
	return nil
}

func (n *Node) expand(text string) (string, error) {
	hostname, err := host.Name()
	if err != nil {
		return "", err
	}
	expanded, err := instance.Facts{Hostname: hostname, Path: instance.DataPath}.Expand(text)
	if err != nil {
		return "", engine.Alert(fmt.Sprintf("cloud-init's instance data to fill in %s (%v)", text, err),
			"check that this machine is on the spec's platform, "+n.plan.Platform+", or set node.name and node.providerID; see `cloud-init query --all`")
	}
	return expanded, nil
}
