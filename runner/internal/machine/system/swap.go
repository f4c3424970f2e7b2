package system

import (
	"context"
	"strings"
)

// SwapIsOn reports whether any swap is in use.
func (s System) SwapIsOn() bool {
	_, areas, _ := strings.Cut(s.Read("/proc/swaps"), "\n")
	return strings.TrimSpace(areas) != ""
}

// DisableSwap turns swap off, now and at every boot.
func (s System) DisableSwap(ctx context.Context) error {
	if table := s.Read("/etc/fstab"); withoutSwap(table) != table {
		if err := s.Rewrite("/etc/fstab", withoutSwap(table)); err != nil {
			return err
		}
	}
	// zram and partitions that systemd finds by their type are in no fstab.
	units, err := s.Run(ctx, "systemctl", "list-units", "--type=swap", "--state=active", "--plain", "--no-legend", "--full")
	if err != nil {
		return err
	}
	for line := range strings.Lines(units) {
		if unit, _, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasSuffix(unit, ".swap") {
			// A unit that is a file in /etc cannot be masked.
			verb := "mask"
			if s.Read("/etc/systemd/system/"+unit) != "" {
				verb = "disable"
			}
			if _, err := s.Run(ctx, "systemctl", verb, "--", unit); err != nil {
				return err
			}
		}
	}
	if _, err := s.Run(ctx, "swapoff", "--all"); err != nil {
		return err
	}
	s.Log.InfoContext(ctx, "turned swap off")
	return nil
}

func withoutSwap(table string) string {
	var kept strings.Builder
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[2] == "swap" && fields[0][0] != '#' {
			kept.WriteString("# Turned off by Joinery: ")
		}
		kept.WriteString(line)
	}
	return kept.String()
}
