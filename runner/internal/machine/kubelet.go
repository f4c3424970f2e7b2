package machine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/runner/internal/machine/system"
)

const (
	// KubeletPort is where a kubelet serves once it has started.
	KubeletPort = "10250"
	// kubeletPatience is how long a kubelet that serves, or is dead, is left alone while the runner waits for it.
	kubeletPatience = 45 * time.Second
	// slowestStart is the same for one that runs but does not serve yet.
	slowestStart = 5 * time.Minute
)

// Kubelet is its service.
type Kubelet struct {
	system.Service
	// since is the start of this run, and serving when the kubelet was first seen to serve after its restart.
	since, restarted, serving time.Time
}

// Restart also ends every back-off that the kubelet is in, its own and its pods'.
// Running containers are not disturbed.
func (k *Kubelet) Restart(ctx context.Context) error {
	k.NoteRestart()
	return k.Do(ctx, "restart")
}

// NoteRestart is for a restart by another program.
func (k *Kubelet) NoteRestart() { k.restarted, k.serving = time.Now(), time.Time{} }

// Fresh reports whether this run has restarted the kubelet lately.
func (k *Kubelet) Fresh() bool { return time.Since(k.restarted) < kubeletPatience }

// KubeletOverdue is for a wait on the kubelet itself. It reports whether that has had its time, which a slow start has not.
func (m Machine) KubeletOverdue(ctx context.Context) bool {
	k := m.Kubelet
	if k.serving.IsZero() && m.Network.Listening(ctx, "127.0.0.1", KubeletPort) {
		k.serving = time.Now()
	}
	if !k.serving.IsZero() {
		return time.Since(k.serving) >= kubeletPatience
	}
	waited := min(time.Since(k.restarted), time.Since(k.since))
	if waited < kubeletPatience {
		return false
	}
	pid, _, _ := k.Running(ctx)
	return pid == "" || waited >= slowestStart
}

// NudgeKubelet restarts a kubelet that is overdue.
func (m Machine) NudgeKubelet(ctx context.Context) error {
	if !m.KubeletOverdue(ctx) {
		return nil
	}
	m.Log.InfoContext(ctx, "restarting the kubelet, to end any back-off")
	return m.Kubelet.Restart(ctx)
}

var (
	hostnameFlag = regexp.MustCompile(`--hostname[-_]override[= \x00]["']?([A-Za-z0-9][-A-Za-z0-9.]*)(?:["'\s\x00]|$)`)
	comment      = regexp.MustCompile(`(?m)^\s*[#;].*$`)
)

// nameFlag returns the value of the last --hostname-override in text, which is the one that counts.
func nameFlag(text string) string {
	matches := hostnameFlag.FindAllStringSubmatch(comment.ReplaceAllString(text, ""), -1)
	if len(matches) == 0 {
		return ""
	}
	return strings.ToLower(matches[len(matches)-1][1])
}

// ForcedName returns the name that the kubelet's unit or its environment
// files give it over kubeadm's head, or nothing.
func (k *Kubelet) ForcedName(ctx context.Context) (string, error) {
	unit, err := k.Show(ctx, "ExecStart", "Environment", "EnvironmentFiles")
	sources := slices.Concat(unit["ExecStart"], unit["Environment"])
	for _, entry := range unit["EnvironmentFiles"] {
		if path, _, _ := strings.Cut(entry, " (ignore_errors="); !strings.HasSuffix(path, "/kubeadm-flags.env") {
			sources = append(sources, k.System.Read(path))
		}
	}
	return nameFlag(strings.Join(sources, "\n")), err
}

// Running returns the kubelet's process ID, or nothing if it is not running, and the name that it was given, if any.
func (k *Kubelet) Running(ctx context.Context) (pid, name string, err error) {
	pid, err = k.Property(ctx, "MainPID")
	arguments := k.System.Read("/proc/" + cmp.Or(pid, "0") + "/cmdline")
	if arguments == "" {
		return "", "", err
	}
	return pid, nameFlag(arguments), err
}
