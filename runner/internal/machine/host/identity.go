package host

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
)

// BootID returns the ID that the kubelet reports for this boot.
func BootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}

// Name returns the hostname as the kubelet reads it.
func Name() (string, error) {
	name, err := os.Hostname()
	return strings.ToLower(strings.TrimSpace(name)), err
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

// ForcedKubeletName returns the name that the kubelet's unit or its environment
// files give it over kubeadm's head, or nothing.
func ForcedKubeletName(ctx context.Context) (string, error) {
	unit, err := Kubelet.Show(ctx, "ExecStart", "Environment", "EnvironmentFiles")
	sources := slices.Concat(unit["ExecStart"], unit["Environment"])
	for _, entry := range unit["EnvironmentFiles"] {
		if path, _, _ := strings.Cut(entry, " (ignore_errors="); !strings.HasSuffix(path, "/kubeadm-flags.env") {
			content, _ := os.ReadFile(path) // these files are optional
			sources = append(sources, string(content))
		}
	}
	return nameFlag(strings.Join(sources, "\n")), err
}

// RunningKubelet returns the kubelet's process ID, or nothing if it is not
// running, and the name that it was given, if any.
func RunningKubelet(ctx context.Context) (pid, name string, err error) {
	pid, err = Kubelet.Property(ctx, "MainPID")
	arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	if len(arguments) == 0 {
		return "", "", err
	}
	return pid, nameFlag(string(arguments)), err
}
