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

// NudgeEvery is how long the kubelet is left alone while the runner waits for it.
const NudgeEvery = 45 * time.Second

// Kubelet is its service.
type Kubelet struct {
	system.Service
	since, restarted time.Time
}

// Restart also ends every back-off that the kubelet is in, its own and its pods'.
// Running containers are not disturbed.
func (k *Kubelet) Restart(ctx context.Context) error {
	k.NoteRestart()
	return k.Do(ctx, "restart")
}

// NoteRestart is for a restart by another program.
func (k *Kubelet) NoteRestart() { k.restarted = time.Now() }

// Fresh reports whether this run has restarted the kubelet lately.
func (k *Kubelet) Fresh() bool { return time.Since(k.restarted) < NudgeEvery }

// Nudge restarts the kubelet unless that, or the start of this run, was recent.
func (k *Kubelet) Nudge(ctx context.Context) error {
	if k.Fresh() || time.Since(k.since) < NudgeEvery {
		return nil
	}
	k.System.Log.InfoContext(ctx, "restarting the kubelet, to end any back-off")
	return k.Restart(ctx)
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
