//go:build linux

package cache

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/joinery/joinery/test/internal/command"
)

var (
	// cloudPackages are about what a minimal cloud image has. It has no gpg.
	cloudPackages = []string{
		"systemd", "systemd-sysv", "dbus", "cloud-init", "openssh-server", "sudo",
		"iproute2", "ca-certificates", "curl", "kmod", "mount", "procps", "util-linux",
	}
	// dnfPackages include the libraries of the programs that rpm.sh repacks.
	dnfPackages = []string{
		"dnf", "rpm", "libxtables12", "libip4tc2", "libip6tc2", "libnftnl11", "libnetfilter-conntrack3", "netbase",
	}
	depotPackages = []string{
		"docker-registry", "tinyproxy-bin", "busybox-static", "apt-utils", "gpg", "gpg-agent", "gnupg1", "rpm", "createrepo-c",
	}
)

// keepDebs is a hook of mmdebstrap's. It fetches what the lab's Debian mirror offers, with all that it needs.
const keepDebs = `--customize-hook=mkdir -p "$1/../debs/partial" && ` +
	`APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get install --yes --download-only -o Dir::Cache::archives="$1/../debs" ` +
	`iptables nftables conntrack ethtool socat gpg`

const generaliseStock = `set -e
cd "$1"
rm -f etc/machine-id var/lib/dbus/machine-id etc/ssh/ssh_host_* etc/resolv.conf etc/apt/sources.list
rm -rf var/cache/apt/* var/lib/apt/lists/* etc/apt/apt.conf.d/*mmdebstrap*
find var/log -type f -delete
mkdir -p var/log/journal
`

const dropApt = `rm -rf etc/apt etc/debian_version var/lib/dpkg var/lib/apt usr/bin/apt* usr/bin/dpkg*`

// aptRoot returns a directory with a Debian that has nothing of Kubernetes in root/, and more of Debian in debs/.
func (c *Cache) aptRoot(ctx context.Context, release System) (string, error) {
	return c.root(ctx, "apt-root", generaliseStock, append([]string{keepDebs}, release.with(cloudPackages)...))
}

// dnfRoot returns a directory whose root/ is the same Debian, with dnf in the place of apt.
func (c *Cache) dnfRoot(ctx context.Context) (string, error) {
	return c.root(ctx, "dnf-root", generaliseStock+dropApt, Debian12.with(slices.Concat(cloudPackages, dnfPackages)))
}

// depotRoot returns a root with the servers, and the tools that make repositories.
func (c *Cache) depotRoot(ctx context.Context) (string, error) {
	dir, err := c.root(ctx, "depot-root", "", Debian12.with(depotPackages))
	return filepath.Join(dir, "root"), err
}

func (c *Cache) root(ctx context.Context, name, finish string, args []string) (string, error) {
	return c.Item(name, append([]string{finish}, args...), func(dir string) error {
		root := filepath.Join(dir, "root")
		if err := c.bootstrap(ctx, root, args...); err != nil {
			return err
		}
		_, err := command.Output(exec.CommandContext(ctx, "sh", "-c", finish, "sh", root))
		return err
	})
}

// enterRoot takes a root, and NAME=DIR for each directory to show at /mnt/NAME.
const enterRoot = `set -e
root=$1
shift
mount --rbind /dev "$root/dev"
mount -t proc proc "$root/proc"
for dir in mnt root tmp var/tmp; do mount -t tmpfs tmpfs "$root/$dir"; done
for pair; do
	mkdir "$root/mnt/${pair%%=*}"
	mount --bind "${pair#*=}" "$root/mnt/${pair%%=*}"
done
exec chroot "$root" bash -c "$SCRIPT"
`

// inRoot returns a command that runs a script in root, where each NAME=DIR of mounts is at /mnt/NAME.
func inRoot(ctx context.Context, root, script string, mounts ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", enterRoot, "sh", root}, mounts...)...)
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "SCRIPT=" + script}
	// The mounts, and any agent that gpg starts, end with the script.
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWPID}
	return cmd
}
