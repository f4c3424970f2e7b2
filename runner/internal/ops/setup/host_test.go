package setup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/machine/system/systemtest"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/plan"
)

func TestMissingPackages(t *testing.T) {
	for _, c := range []struct {
		has                  string
		otherRuntime, addons bool
		want                 string
	}{
		{want: "containerd kubelet kubeadm kubectl kubernetes-cni"},
		{has: "containerd kubelet kubeadm"},
		{has: "containerd kubelet kubeadm", addons: true, want: "kubectl"},
		{has: "kubelet kubeadm", want: "containerd"},
		{has: "kubelet kubeadm", otherRuntime: true},
		{has: "containerd kubectl ../lib/cni/loopback", want: "kubelet kubeadm"},
	} {
		m := systemtest.New(t, nil)
		for program := range strings.FieldsSeq(c.has) {
			m.Put("/usr/bin/README", "")
			m.Put("/usr/bin/"+program, "")
		}
		if got := strings.Join(missingPackages(m.System, !c.otherRuntime, c.addons), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestHostSaysWhatItLacks(t *testing.T) {
	m := opstest.New(t, plan.Worker)
	m.Host.Runtime = func(string) machine.Runtime { return &runtime{} }
	h := newHost(m.Context)
	m.Expect(h.checkComplete, "PackagesMissing")
	m.Put("/usr/bin/kubeadm", "")
	m.Put("/usr/bin/kubelet", "")
	m.Expect(h.checkComplete, "")

	for _, c := range []struct {
		answer string
		reason event.Reason
	}{{"v1.33.4", "VersionMismatch"}, {"v1.34.3\nUnitFileState=masked", "KubeletUnitMissing"}, {"v1.34.1\nUnitFileState=disabled", ""}} {
		m.Programs = func(string) (string, error) { return c.answer, nil }
		m.Expect(h.checkReady, c.reason)
	}
	if !m.Did("systemctl enable kubelet") || !strings.Contains(m.Said.String(), "kubeadm is version 1.34.1") {
		t.Errorf("it ran %q, and said %s", m.Ran, &m.Said)
	}
}

// runtime has no images, and can pull none.
type runtime struct {
	machine.Runtime
	pulls   atomic.Int32
	removed []string
}

func (r *runtime) RemoveImage(_ context.Context, image string) error {
	r.removed = append(r.removed, image)
	return nil
}

func (*runtime) Close()                                    {}
func (*runtime) Ping(context.Context) error                { return nil }
func (*runtime) Has(context.Context, string) (bool, error) { return false, nil }
func (r *runtime) Pull(context.Context, string) error {
	r.pulls.Add(1)
	return errors.New("no such host")
}

func TestOnlyAControlPlaneWaitsForItsImages(t *testing.T) {
	for role, pulls := range map[plan.Role]int32{plan.Worker: 2, plan.ControlPlane: 3} {
		m, r := opstest.New(t, role), &runtime{}
		m.Host.Runtime = func(string) machine.Runtime { return r }
		m.Programs = func(string) (string, error) { return "r/etcd:1\nr/kube-proxy:1\nr/pause:1\n", nil }
		if err := newHost(m.Context).images().Run(t.Context()); (err == nil) != (role == plan.Worker) || r.pulls.Load() != pulls {
			t.Errorf("%s: got %v after %d pulls", role, err, r.pulls.Load())
		}
	}
}

func TestImagesThatMayNotHaveReachedTheDiskArePulledAgain(t *testing.T) {
	for boot, want := range map[string]string{"this-boot": "", "the-last": "r/pause:1"} {
		m, r := opstest.New(t, plan.Worker), &runtime{}
		m.Host.Runtime = func(string) machine.Runtime { return r }
		m.Programs = func(string) (string, error) { return "r/pause:1\n", nil }
		m.Put("/usr/bin/ctr", "")
		m.Put(pullingFile, boot+"\nr/pause:1\n")
		m.Expect(newHost(m.Context).images().Run, "")
		if strings.Join(r.removed, " ") != want || m.Did("leases delete") != (want != "") || m.Exists(pullingFile) {
			t.Errorf("%s: it removed %q, and ran %q", boot, r.removed, m.Ran)
		}
	}
}

func TestOnly131NeedsConntrack(t *testing.T) {
	for version, want := range map[string]bool{"1.31.14": true, "1.32.0": false} {
		m := opstest.New(t, plan.Worker, func(p *plan.Plan) { p.KubernetesVersion = version })
		if got := newHost(m.Context).missingTools(); slices.Contains(got, "conntrack") != want {
			t.Errorf("%s: got %q", version, got)
		}
	}
}

func TestAMachineWaitsForItsModules(t *testing.T) {
	m := opstest.New(t, plan.Worker)
	for path, text := range map[string]string{
		"/etc/os-release": "ID=rocky\nID_LIKE=rhel\n", "/usr/bin/dnf": "", "/proc/filesystems": "overlay", "/proc/sys/kernel/osrelease": "6.12.0-1.el10.x86_64\n",
	} {
		m.Put(path, text)
	}
	offered := false
	m.Programs = func(line string) (string, error) {
		switch {
		case strings.HasSuffix(line, " install kernel-modules-extra-6.12.0-1.el10.x86_64") && !offered:
			return "No match for argument: kernel-modules-extra", errors.New("exit status 1")
		case line == "modprobe br_netfilter" && offered && m.Did(" reinstall "):
			m.Put("/proc/sys/net/bridge/bridge-nf-call-iptables", "0\n")
		}
		return "", nil
	}
	m.Expect(newHost(m.Context).loadModules, "KernelModuleMissing")
	offered = true
	m.Expect(newHost(m.Context).loadModules, "")
}
