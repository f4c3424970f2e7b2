package system

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Service is a systemd unit.
type Service struct {
	System System
	Name   string
}

// Service returns the unit of that name.
func (s System) Service(name string) Service { return Service{s, name} }

// Show returns the values of some of the unit's properties.
func (u Service) Show(ctx context.Context, properties ...string) (map[string][]string, error) {
	output, err := u.System.Run(ctx, "systemctl", "show", "--property="+strings.Join(properties, ","), u.Name)
	values := map[string][]string{}
	for line := range strings.Lines(output) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); value != "" {
			values[name] = append(values[name], value)
		}
	}
	return values, err
}

// Property returns one property, or nothing if it is unset.
func (u Service) Property(ctx context.Context, name string) (string, error) {
	values, err := u.Show(ctx, name)
	return strings.Join(values[name], " "), err
}

// Do runs a systemctl verb on the unit.
func (u Service) Do(ctx context.Context, verb ...string) error {
	_, err := u.System.Run(ctx, slices.Concat([]string{"systemctl"}, verb, []string{u.Name})...)
	return err
}

// Log returns so many of the unit's last lines in this boot, or nothing if they cannot be read.
func (u Service) Log(ctx context.Context, lines int) string {
	output, _ := u.System.Run(ctx, "journalctl", "--boot", "--lines="+strconv.Itoa(lines), "--all", "--no-pager", "--unit="+u.Name)
	return output
}
