package setup

import (
	"context"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/plan"
)

func identity(m *opstest.Machine, self *ops.Identity) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		*self, err = identify(m.Context.Env, m.Cluster.CA)(ctx)
		return err
	}
}

func TestIdentityIsObservedUntilPreflightAndThenKept(t *testing.T) {
	var self ops.Identity
	m := opstest.New(t, plan.FirstControlPlane)
	m.Programs = func(string) (string, error) { return "Job=7", nil }
	m.Expect(identity(m, &self), "CloudInitRunning")
	m.Put(nodefile.Waiter, "")
	m.Put("/proc/sys/kernel/hostname", "localhost")
	m.Expect(identity(m, &self), "NameInvalid")

	m.Must(m.Journal.Update(func(s *journal.State) { s.Decision = journal.Found }))
	copied := m.Journal.State().ID
	m.Programs = func(string) (string, error) { return "ExecStart=kubelet --hostname-override=Forced", nil }
	m.Expect(identity(m, &self), "")
	if state := m.Journal.State(); self.Name != "forced" || state.ID == copied || state.Decision != "" {
		t.Errorf("it is %+v, with the journal %+v", self, state)
	}

	m.Must(m.Journal.Pass(journal.Preflight))
	m.Programs = nil
	if m.Expect(identity(m, &self), ""); self.Name != "forced" {
		t.Errorf("it became %+v", self)
	}
	m.Must(m.Journal.Update(func(s *journal.State) { s.Address = "192.0.2.1" }))
	m.Expect(identity(m, &self), "AddressLost")
	m.Plan.Role = plan.Worker
	m.Expect(identity(m, &self), "PlanChanged")
}

func TestAWorkerGoesOnFromItsOwnFilesAlone(t *testing.T) {
	for files, resumes := range map[string]bool{
		"":                                     false,
		"pki/ca.crt":                           false,
		"kubelet.conf":                         false,
		"pki/ca.crt bootstrap-kubelet.conf":    true,
		"pki/ca.crt kubelet.conf":              true,
		"pki/ca.crt kubelet.conf admin.conf":   false,
		"pki/ca.crt kubelet.conf other-worker": false,
	} {
		m := opstest.New(t, plan.Worker)
		for name := range strings.FieldsSeq(files) {
			m.Put(kubeadm.Dir+"/"+name, m.Plan.Secrets.CA.Cert)
		}
		if strings.HasSuffix(files, "other-worker") {
			cert, key, err := opstest.New(t, plan.ControlPlane).Cluster.CA.Mint("system:node:m2")
			m.Must(err)
			m.Put("/pair", string(cert)+string(key))
			m.Put(kubeadm.Dir+"/kubelet.conf", "users: [{user: {client-certificate: /pair, client-key: /pair}}]\n")
		}
		if m.Expect(identity(m, new(ops.Identity)), ""); m.Journal.Passed(journal.Preflight) != resumes {
			t.Errorf("with %q it resumes: %t", files, !resumes)
		}
	}
}
