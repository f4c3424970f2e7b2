// Package host observes the machine that the runner is on.
package host

import (
	"context"
	"os"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/command"
)

// Unit is a systemd unit.
type Unit string

// The units that the runner deals with.
const (
	Kubelet Unit = "kubelet.service"
	// CloudInit is cloud-init's last stage, which runs the user's own commands.
	CloudInit Unit = "cloud-final.service"
)

// UnderCloudInit reports whether cloud-init started this process. From 24.3 on, all its stages run in one unit.
func UnderCloudInit() bool {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	return strings.Contains(string(groups), "/"+string(CloudInit)) || strings.Contains(string(groups), "/cloud-init-main.service")
}

// Show returns the values of some of the unit's properties.
func (u Unit) Show(ctx context.Context, properties ...string) (map[string][]string, error) {
	output, err := command.Output(ctx, "systemctl", "show", "--property="+strings.Join(properties, ","), string(u))
	values := map[string][]string{}
	for line := range strings.Lines(output) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); value != "" {
			values[name] = append(values[name], value)
		}
	}
	return values, err
}

// Property returns one property, or nothing if it is unset.
func (u Unit) Property(ctx context.Context, name string) (string, error) {
	values, err := u.Show(ctx, name)
	return strings.Join(values[name], " "), err
}

// Do runs a systemctl verb on the unit.
func (u Unit) Do(ctx context.Context, verb string) error {
	_, err := command.Output(ctx, "systemctl", verb, string(u))
	return err
}

// Log returns the unit's last lines in this boot, or nothing if they cannot be read.
func (u Unit) Log(ctx context.Context) string {
	output, _ := command.Output(ctx, "journalctl", "--boot", "--lines=60", "--no-pager", "--unit="+string(u))
	return output
}

// Pending reports whether the unit is starting, or is queued to.
func (u Unit) Pending(ctx context.Context) (bool, error) {
	job, err := u.Property(ctx, "Job")
	return job != "", err
}
