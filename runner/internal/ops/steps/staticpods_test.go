package steps

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/machine/cri"
	"github.com/joinery/joinery/runner/internal/ops/opstest"
	"github.com/joinery/joinery/runner/plan"
)

// withKubelet gives the machine a kubelet that runs and has logged that. Its times are those of the caller's clock.
func withKubelet(m *opstest.Machine, log string) {
	m.Host.Kubelet = machine.New(m.Host.System, m.Host.Redactor).Kubelet
	m.Put("/proc/7/cmdline", "kubelet")
	m.Programs = func(line string) (string, error) {
		if strings.HasPrefix(line, "journalctl") {
			return log, nil
		}
		return "MainPID=7\n", nil
	}
}

// look makes an attempt each second for so long, and returns the last one's result.
func look(ctx context.Context, d time.Duration, attempt func(context.Context) error) (err error) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Second) {
		err = attempt(ctx)
	}
	return err
}

func TestAStaticPodsTroubleIsNamed(t *testing.T) {
	const refusal = `"Error syncing pod, skipping" err="rpc error: code = Unknown desc = no sandbox image" pod="kube-system/etcd-m1"`
	for name, c := range map[string]struct {
		etcd         cri.Container
		log, want    string
		removed, off bool
	}{
		"slow":             {want: "waiting for it"},
		"running":          {etcd: cri.Container{ID: "1"}, log: refusal, want: "waiting for it"},
		"before a reboot":  {etcd: cri.Container{ID: "1", Exited: true, ExitCode: 255, Reason: "Unknown"}, want: "waiting for it"},
		"no sandbox":       {log: refusal, want: "waiting for etcd, which the kubelet cannot start: no sandbox image"},
		"crashed":          {etcd: cri.Container{ID: "1", Exited: true, ExitCode: 1, LogPath: "/0.log"}, removed: true, want: "waiting for etcd, which exits with code 1: no such file"},
		"never ran":        {etcd: cri.Container{ID: "1", Exited: true, ExitCode: 128, Message: "exec format error"}, removed: true, want: "waiting for etcd, which exits with code 128: exec format error"},
		"the kubelet died": {off: true, want: "the kubelet does not stay up"},
	} {
		m := opstest.New(t, plan.ControlPlane)
		synctest.Test(t, func(t *testing.T) {
			if withKubelet(m, c.log); c.off {
				m.Programs = nil
			}
			m.Put("/0.log", "2026-12-31T07:00:00Z stderr F Error: no such file\n")
			m.Containers = map[string]cri.Container{"etcd": c.etcd}
			pods := WatchPods(m.Context, "etcd", "kube-apiserver")
			err := look(t.Context(), 10*time.Minute, func(ctx context.Context) error { return pods.Explain(ctx, event.Wait("Slow", "it", "")) })
			if got := event.Of(err).Message; got != c.want || m.Did("remove etcd-m1") != c.removed || m.Did("restart kubelet") != c.off {
				t.Errorf("%s: got %q; removed: %t, restarted: %t", name, got, m.Did("remove"), m.Did("restart"))
			}
		})
	}
}

func TestAKubeletHasItsTimeFromWhenItServes(t *testing.T) {
	m := opstest.New(t, plan.Worker)
	synctest.Test(t, func(t *testing.T) {
		withKubelet(m, "")
		m.Must(look(t.Context(), 3*time.Minute, m.Host.NudgeKubelet))
		m.Ports = []string{machine.KubeletPort}
		if m.Must(look(t.Context(), 40*time.Second, m.Host.NudgeKubelet)); m.Did("restart") {
			t.Fatal("a slow kubelet was restarted")
		}
		if m.Must(look(t.Context(), 10*time.Second, m.Host.NudgeKubelet)); !m.Did("restart") {
			t.Fatal("a kubelet that serves and does nothing was left alone")
		}
	})
}
