package steps

import (
	"context"
	"strings"
	"testing"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/internal/node/nodefile"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/plan"
)

func noConfig(context.Context) ([]byte, []byte, error) { return nil, nil, nil }

func TestPreflightTouchesOnlyABlankMachine(t *testing.T) {
	for _, c := range []struct {
		role   plan.Role
		files  string
		reason event.Reason
	}{
		{plan.Worker, "", ""},
		{plan.Worker, "/etc/kubernetes/pki/ca.crt", ""},
		{plan.Worker, "/etc/kubernetes/kubelet.conf", "ForeignData"},
		{plan.ControlPlane, "/var/lib/etcd/lost+found/file", ""},
		{plan.ControlPlane, "/var/lib/etcd/member/snap/db", "ForeignData"},
		{plan.ControlPlane, "/etc/kubernetes/admin.conf", "ForeignData"},
		{plan.ControlPlane, "/etc/kubernetes/pki/ca.crt /etc/kubernetes/admin.conf", "JournalUnusable"},
	} {
		m := opstest.New(t, c.role)
		for path := range strings.FieldsSeq(c.files) {
			m.Put(path, m.Plan.Secrets.CA.Cert)
		}
		m.Programs = func(string) (string, error) {
			if m.Exists(kubeadm.Dir+"/pki/ca.crt") != m.ControlPlane() {
				t.Errorf("%+v: kubeadm would fail on ca.crt", c)
			}
			return "", nil
		}
		step := Preflight(m.Context, m.Phases, noConfig)
		m.Expect(step.Run, c.reason)
		if passed := c.reason == ""; step.Done() != passed || m.Did("phases preflight") != passed || m.Exists(nodefile.Fingerprint) != passed {
			t.Errorf("%+v: it ran %q", c, m.Ran)
		}
	}
}

func TestSwapGoesOnlyIfTheKubeletMindsIt(t *testing.T) {
	for config, off := range map[string]bool{"": true, "failSwapOn: false": false} {
		m := opstest.New(t, plan.Worker, func(p *plan.Plan) { p.Install = plan.InstallAuto })
		m.Put("/proc/swaps", "Filename\n/swapfile\n")
		m.Expect(Preflight(m.Context, m.Phases, func(context.Context) ([]byte, []byte, error) { return []byte(config), nil, nil }).Run, "")
		if m.Did("swapoff") != off {
			t.Errorf("with %q it ran %q", config, m.Ran)
		}
	}
}

func TestReadKubeletSettings(t *testing.T) {
	const arguments = `{"nodeRegistration": {"kubeletExtraArgs": [{"name": "fail-swap-on", "value": "false"}]}}`
	for _, c := range []struct {
		config, registration string
		want                 kubeletSettings
	}{
		{"", "{}", kubeletSettings{"systemd", true}},
		{`{"cgroupDriver": "cgroupfs", "failSwapOn": false}`, "{}", kubeletSettings{"cgroupfs", false}},
		{"cgroupDriver: cgroupfs\nfailSwapOn: false\nother:\n  failSwapOn: true\n", "{}", kubeletSettings{"cgroupfs", false}},
		{"{cgroupDriver: 'cgroupfs'} # edited by hand", "{}", kubeletSettings{"cgroupfs", true}},
		{"failSwapOn: true\n", arguments, kubeletSettings{"systemd", false}},
	} {
		if got := readKubeletSettings([]byte(c.config), []byte(c.registration)); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
