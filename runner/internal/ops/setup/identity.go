package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/internal/node/pattern"
	"github.com/joinery/joinery/internal/secrets/pki"
	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/plan"
)

// cloudInitLimit keeps a command that never ends from holding the node back for good.
const cloudInitLimit = 10 * time.Minute

var nodeName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

// identify settles the node's name and address. Once preflight has passed they
// go into certificates, so from then on the journal's are the ones that count.
func identify(e ops.Env, ca *pki.Authority) func(context.Context) (ops.Identity, error) {
	began := time.Now()
	return func(ctx context.Context) (self ops.Identity, err error) {
		if time.Since(began) < cloudInitLimit {
			if err := awaitCloudInit(ctx, e.Host); err != nil {
				return self, err
			}
		}
		if e.Journal.Passed(journal.Preflight) {
			err = checkUnchanged(e, ca)
		} else {
			err = observeIdentity(ctx, e, ca)
		}
		if err != nil {
			return self, err
		}
		state := e.Journal.State()
		if self, err = observeKubelet(e, ops.Identity{Name: state.Name, Address: state.Address}); err == nil {
			e.Host.Log.InfoContext(ctx, fmt.Sprintf("this is %s at %s", self.Name, self.Address))
		}
		return self, err
	}
}

// awaitCloudInit lets the user's own commands, which may name the machine, mount
// a volume or install Kubernetes, go first. If one of them is waiting for the
// runner, then it is the runner's turn.
func awaitCloudInit(ctx context.Context, host machine.Machine) error {
	if host.Exists(nodefile.Waiter) {
		return nil
	}
	job, err := host.Service(machine.CloudInit).Property(ctx, "Job")
	if job != "" {
		return event.Wait("CloudInitRunning", "cloud-init to finish", "see /var/log/cloud-init-output.log; the runner goes on without it after 10m")
	}
	return err
}

func checkUnchanged(e ops.Env, ca *pki.Authority) error {
	switch state := e.Journal.State(); {
	case state.Owner != e.Owner(ca):
		return event.PlanChanged.Stop("this machine began to join under another cluster's plan, or in another role",
			"give it its earlier userdata again, or replace it with a blank machine")
	case e.Founds() && !e.Plan.MayFound():
		return event.PlanChanged.Stop("this machine began to found a cluster and now has another role's plan", "give it the first control plane's userdata again")
	case e.ControlPlane() && !e.Host.Network.HasAddress(state.Address):
		return event.Wait("AddressLost", "this machine to have the address "+state.Address+" again",
			"a control plane's address is in its certificates and in etcd; give it back, or replace the machine")
	}
	// cloud-init may have named the machine since the runner started.
	return e.Host.CheckOriginal()
}

func observeIdentity(ctx context.Context, e ops.Env, ca *pki.Authority) error {
	name, err := observeName(ctx, e)
	if err != nil {
		return err
	}
	address, err := observeAddress(e, e.Family())
	if err != nil {
		return err
	}
	begun := !e.ControlPlane() && e.Host.Kubernetes.IsWorker(ca, name)
	if begun {
		e.Host.Log.WarnContext(ctx, "the journal has nothing of the join that was begun here; going on from what is on the disk")
	}
	return e.Journal.Update(func(s *journal.State) {
		if s.Owner != e.Owner(ca) {
			// Nothing has been built yet, so another plan may start afresh.
			*s = journal.State{Version: s.Version, ID: s.ID, Owner: e.Owner(ca)}
		}
		if s.Name != "" && (s.Name != name || s.Address != address) {
			s.ID = rand.Text() // this may be a copy of the disk
		}
		if begun {
			s.Passed = append(s.Passed, journal.Preflight)
		}
		s.Name, s.Address = name, address
		s.Reconsider()
	})
}

func observeName(ctx context.Context, e ops.Env) (string, error) {
	name, err := expand(e, cmp.Or(e.Plan.Identity.Name, "{"+pattern.Hostname+"}"))
	if err != nil {
		return "", err
	}
	name = strings.ToLower(name)
	forced, err := e.Host.Kubelet.ForcedName(ctx)
	if err != nil {
		return "", err
	}
	if forced != "" && forced != name {
		e.Host.Log.WarnContext(ctx, fmt.Sprintf("the kubelet's own settings name it %s, not %s; kubeadm will use that name too", forced, name))
		name = forced
	}
	if name == "localhost" || name == "localhost.localdomain" || !nodeName.MatchString(name) {
		return "", event.Alert("NameInvalid", fmt.Sprintf("a name that a Node can have, which %q is not", name),
			"give each machine a hostname of its own, in letters, digits, dashes and dots, or change node.name in the spec")
	}
	return name, nil
}

func observeAddress(e ops.Env, family plan.Family) (string, error) {
	address, err := e.Host.Network.Address(e.Plan.Identity, family, e.Plan.Endpoint)
	if err != nil {
		return "", event.Wait("NoAddress", "this machine to have an address ("+err.Error()+")",
			"check its network, and node.interface and node.addressRanges in the spec")
	}
	return address, nil
}

// observeKubelet adds what only the kubelet is told, which no certificate holds.
func observeKubelet(e ops.Env, self ops.Identity) (_ ops.Identity, err error) {
	for i, family := range e.Plan.Identity.Families {
		address := self.Address
		if i > 0 || !e.ControlPlane() {
			if address, err = observeAddress(e, family); err != nil {
				return self, err
			}
		}
		self.NodeIPs = append(self.NodeIPs, address)
	}
	// kubeadm writes the kubelet's arguments unquoted.
	if self.ProviderID, err = expand(e, e.Plan.Identity.ProviderID); strings.ContainsAny(self.ProviderID, " \t\r\n\"'\\") {
		err = event.PlanInvalid.Stop(fmt.Sprintf("the provider ID %q holds a space or a quote", self.ProviderID), "change node.providerID in the spec")
	}
	return self, err
}

func expand(e ops.Env, text string) (string, error) {
	expanded, err := e.Host.Expand(text)
	if err != nil {
		return "", event.Alert("InstanceDataMissing", fmt.Sprintf("cloud-init's instance data to fill in %s (%v)", text, err),
			"check that this machine is on the spec's platform, "+e.Plan.Platform+", or set node.name and node.providerID; see `cloud-init query --all`")
	}
	return expanded, nil
}
