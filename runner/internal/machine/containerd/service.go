package containerd

import (
	"context"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/download"
	"github.com/joinery/joinery/runner/internal/machine/system"
	"github.com/joinery/joinery/runner/plan"
)

const (
	unit = "containerd.service"
	// staleFile is written before any change that needs a restart. A reboot serves as one, and removes it.
	staleFile   = "/run/joinery/containerd-stale"
	proxyDropIn = "/etc/systemd/system/containerd.service.d/joinery-proxy.conf"
	// proxyFile is apart because `systemctl show` tells anybody a unit's own variables.
	proxyFile = "/etc/containerd/joinery-proxy.env"
)

// MarkStale has the next [Containerd.Start] restart it, in this run or a later one.
func (c Containerd) MarkStale() error { return c.Write(staleFile, "", 0o600) }

// SetProxy has containerd pull through a proxy, or stop using one that an earlier plan set.
func (c Containerd) SetProxy(proxy plan.Proxy) error {
	var variables, dropIn string
	if proxy.URL != "" {
		variables = system.Header + strings.Join(download.Environment(proxy), "\n") + "\n"
		dropIn = system.Header + "[Service]\nEnvironmentFile=-" + proxyFile + "\n"
	}
	if c.Read(proxyFile) == variables && c.Read(proxyDropIn) == dropIn {
		return nil
	}
	if err := c.MarkStale(); err != nil {
		return err
	}
	if proxy.URL == "" {
		if err := c.Remove(proxyDropIn); err != nil {
			return err
		}
		return c.Remove(proxyFile)
	}
	if err := c.Write(proxyFile, variables, 0o600); err != nil {
		return err
	}
	return c.Write(proxyDropIn, dropIn, 0o644)
}

// Start has containerd run with its present settings, now and at every boot.
func (c Containerd) Start(ctx context.Context) error {
	file, active, err := c.Unit(ctx, unit)
	if err != nil {
		return err
	}
	stale := c.Exists(staleFile)
	if file == "" || strings.HasPrefix(file, "masked") {
		if stale {
			c.Log.WarnContext(ctx, unit+" is missing or masked; restart containerd yourself for its new settings to count")
		}
		return nil
	}
	var commands [][]string
	if file == "disabled" || file == "enabled-runtime" {
		commands = append(commands, []string{"systemctl", "enable", unit})
	}
	if stale {
		commands = append(commands, []string{"systemctl", "daemon-reload"}, []string{"systemctl", "restart", unit})
	} else if active == "inactive" || active == "failed" {
		commands = append(commands, []string{"systemctl", "start", unit})
	}
	for _, args := range commands {
		if _, err := c.Run(ctx, args...); err != nil {
			return event.Fail("ContainerdNotStarted", "`"+strings.Join(args, " ")+"` failed", "see `journalctl --unit containerd`")
		}
	}
	return c.Remove(staleFile)
}
