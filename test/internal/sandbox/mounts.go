//go:build linux

package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// devices are all that a sandbox gets: no disks and no hypervisor. The kubelet
// must be able to open kmsg, so that is a second null.
var devices = map[string]uint64{
	"null": unix.Mkdev(1, 3), "kmsg": unix.Mkdev(1, 3), "zero": unix.Mkdev(1, 5), "full": unix.Mkdev(1, 7),
	"random": unix.Mkdev(1, 8), "urandom": unix.Mkdev(1, 9), "tty": unix.Mkdev(5, 0),
}

// kubeletSysctls are global, and the kubelet insists on writing them.
var kubeletSysctls = []string{
	"kernel/keys/root_maxbytes", "kernel/keys/root_maxkeys", "kernel/panic", "kernel/panic_on_oops",
	"vm/overcommit_memory", "vm/panic_on_oom",
}

// buildRoot mounts the kernel's filesystems on the disk and makes it the root.
func buildRoot(config initConfig) error {
	defer unix.Umask(unix.Umask(0))
	b := &rootBuilder{err: os.Chdir(config.Root)}
	b.filesystem("tmpfs", "run", 0, "mode=755")
	b.filesystem("tmpfs", "tmp", 0, "mode=1777")
	b.dev(config.Console)
	b.proc(config.BootID)
	b.filesystem("sysfs", "sys", unix.MS_RDONLY, "")
	b.cgroups(config.Cgroup)

	b.do(func() error { return unix.PivotRoot(".", ".") })
	b.do(func() error { return unix.Unmount(".", unix.MNT_DETACH) })
	b.do(func() error { return os.Chdir("/") })
	b.do(func() error { return mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "") })
	return b.err
}

// rootBuilder works relative to the new root. After its first error it does nothing.
type rootBuilder struct{ err error }

func (b *rootBuilder) do(f func() error) {
	if b.err == nil {
		b.err = f()
	}
}

func (b *rootBuilder) filesystem(fstype, target string, flags uintptr, options string) {
	b.do(func() error { return os.MkdirAll(target, 0o755) })
	b.do(func() error { return mount(fstype, target, fstype, flags, options) })
}

func (b *rootBuilder) bind(source, target string) {
	b.do(func() error { return mount(source, target, "", unix.MS_BIND, "") })
}

func (b *rootBuilder) readOnly(target string) {
	b.do(func() error { return mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "") })
}

// shadow covers a kernel file with an ordinary one.
func (b *rootBuilder) shadow(target, content string) {
	file := "run/.shadow-" + filepath.Base(target)
	b.do(func() error { return os.WriteFile(file, []byte(content), 0o644) })
	b.bind(file, target)
}

func (b *rootBuilder) dev(console string) {
	b.filesystem("tmpfs", "dev", 0, "mode=755")
	for name, number := range devices {
		b.do(func() error { return unix.Mknod("dev/"+name, unix.S_IFCHR|0o666, int(number)) })
	}
	b.filesystem("tmpfs", "dev/shm", 0, "mode=1777")
	b.filesystem("devpts", "dev/pts", 0, "newinstance,ptmxmode=666,mode=620,gid=5")
	b.do(func() error { return os.Symlink("pts/ptmx", "dev/ptmx") })
	b.do(func() error { return os.WriteFile("dev/console", nil, 0o600) })
	b.bind(console, "dev/console")
}

// proc leaves nothing in /proc/sys writable but net, which belongs to the namespace.
func (b *rootBuilder) proc(bootID string) {
	b.filesystem("proc", "proc", 0, "")
	b.bind("proc/sys", "proc/sys")
	b.bind("proc/sys/net", "proc/sys/net")
	b.readOnly("proc/sys")
	if _, err := os.Stat("proc/sysrq-trigger"); !errors.Is(err, fs.ErrNotExist) {
		b.bind("proc/sysrq-trigger", "proc/sysrq-trigger")
		b.readOnly("proc/sysrq-trigger")
	}
	for _, name := range kubeletSysctls {
		var value []byte
		b.do(func() (err error) { value, err = os.ReadFile("proc/sys/" + name); return err })
		b.shadow("proc/sys/"+name, string(value))
	}
	b.shadow("proc/sys/kernel/random/boot_id", bootID+"\n")
	// swapoff would turn off what it finds here, which is the host's.
	if _, err := os.Stat("proc/swaps"); err == nil {
		b.shadow("proc/swaps", "Filename\tType\tSize\tUsed\tPriority\n")
	}
	// The host's command line could point cloud-init at a datasource.
	b.shadow("proc/cmdline", "\n")
}

func (b *rootBuilder) cgroups(group Cgroup) {
	if !group.pureV2() {
		b.filesystem("tmpfs", "."+cgroupMount, 0, "mode=755")
	}
	for _, h := range group {
		target := "." + h.Mountpoint
		switch {
		case h.v2():
			b.filesystem("cgroup2", target, 0, "")
		case strings.HasPrefix(h.Controllers, "name="):
			b.filesystem("cgroup", target, 0, "none,"+h.Controllers)
		default:
			b.filesystem("cgroup", target, 0, h.Controllers)
		}
		// Controllers that share a hierarchy, as in "cpu,cpuacct", are also found by their own names.
		if shared := filepath.Base(target); strings.Contains(shared, ",") {
			for name := range strings.SplitSeq(shared, ",") {
				b.do(func() error { return os.Symlink(shared, filepath.Join(filepath.Dir(target), name)) })
			}
		}
	}
}
