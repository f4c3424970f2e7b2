//go:build linux

package cache

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/joinery/joinery/test/internal/command"
)

var debianPackages = []string{
	"systemd", "systemd-sysv", "dbus", "cloud-init", "openssh-server", "sudo",
	"containerd", "runc", "containernetworking-plugins", "catatonit",
	"iproute2", "iptables", "nftables", "conntrack", "ethtool", "haproxy",
	"ca-certificates", "curl", "jq", "kmod", "less", "mount", "procps", "util-linux",
}

// generalise removes what must differ between machines. Every machine gets a
// copy of /var, so the package database moves out of it.
const generalise = `set -e
cd "$1"
rm -f etc/machine-id var/lib/dbus/machine-id etc/ssh/ssh_host_* etc/resolv.conf
rm -rf var/cache/* var/lib/apt/lists var/lib/containerd
find var/log -type f -delete
mkdir -p var/log/journal
mv var/lib/dpkg usr/lib/dpkg-database
ln -s ../../usr/lib/dpkg-database var/lib/dpkg
`

// System is an operating system for the lab's machines.
type System string

// The systems.
const (
	Debian12 System = "bookworm"
	Debian13 System = "trixie"
	// DNF is Debian 12 with dnf in the place of apt.
	DNF System = "dnf"
)

// Debian returns the release that $JOINERY_LAB_DEBIAN names.
func Debian() System {
	if os.Getenv("JOINERY_LAB_DEBIAN") == "13" {
		return Debian13
	}
	return Debian12
}

// PreparedRoot returns a Debian root filesystem with containerd.
func (c *Cache) PreparedRoot(ctx context.Context, release System) (string, error) {
	args := release.with(debianPackages)
	return c.Item("debian", append([]string{generalise}, args...), func(dir string) error {
		if err := c.bootstrap(ctx, dir, args...); err != nil {
			return err
		}
		_, err := command.Output(exec.CommandContext(ctx, "sh", "-c", generalise, "sh", dir))
		return err
	})
}

// with returns mmdebstrap's arguments for a Debian with these packages.
func (s System) with(packages []string) []string {
	return []string{"--mode=root", "--variant=minbase", "--include=" + strings.Join(packages, ","), string(s)}
}

func (c *Cache) bootstrap(ctx context.Context, dir string, args ...string) error {
	if err := c.Install(ctx, Tool{"mmdebstrap", "mmdebstrap"}); err != nil {
		return err
	}
	if err := c.installDebianKeyring(ctx); err != nil {
		return err
	}
	bootstrap := exec.CommandContext(ctx, "mmdebstrap", append(args, dir)...)
	// Its mounts stay out of the host's table, and its children are cancelled with it.
	bootstrap.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Setpgid: true}
	bootstrap.Cancel = func() error { return syscall.Kill(-bootstrap.Process.Pid, syscall.SIGKILL) }
	_, err := command.Output(bootstrap)
	return err
}

// installDebianKeyring is for hosts such as Ubuntu, which cannot verify Debian's archive as they come.
func (c *Cache) installDebianKeyring(ctx context.Context) error {
	if _, err := os.Stat("/usr/share/keyrings/debian-archive-keyring.gpg"); err == nil {
		return nil
	}
	return c.aptInstall(ctx, "debian-archive-keyring")
}
