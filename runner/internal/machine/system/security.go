package system

import (
	"context"
	"strings"
)

const (
	selinuxConfig = "/etc/selinux/config"
	firewalld     = "firewalld.service"
)

// SELinuxEnforces reports whether it does so now.
func (s System) SELinuxEnforces() bool {
	return strings.TrimSpace(s.Read("/sys/fs/selinux/enforce")) == "1"
}

// RelaxSELinux makes SELinux permissive where it enforces, now and at every boot.
func (s System) RelaxSELinux(ctx context.Context) error {
	if config := s.Read(selinuxConfig); strings.EqualFold(Value(config, "SELINUX"), "enforcing") {
		var edited strings.Builder
		for line := range strings.Lines(config) {
			if Value(line, "SELINUX") != "" {
				line = "SELINUX=permissive\n"
			}
			edited.WriteString(line)
		}
		if err := s.Rewrite(selinuxConfig, edited.String()); err != nil {
			return err
		}
	}
	if !s.SELinuxEnforces() {
		return nil
	}
	if _, err := s.Run(ctx, "setenforce", "0"); err != nil {
		return err
	}
	s.Log.InfoContext(ctx, "made SELinux permissive")
	return nil
}

// FirewalldIsOn reports whether firewalld runs, or would after a reboot.
func (s System) FirewalldIsOn(ctx context.Context) (bool, error) {
	if !s.Has("firewalld") {
		return false, nil
	}
	file, active, err := s.Unit(ctx, firewalld)
	return file == "enabled" || active == "active" || active == "activating", err
}

// DisableFirewalld stops firewalld, now and at every boot.
func (s System) DisableFirewalld(ctx context.Context) error {
	if _, err := s.Run(ctx, "systemctl", "disable", "--now", firewalld); err != nil {
		return err
	}
	s.Log.InfoContext(ctx, "disabled firewalld")
	return nil
}
