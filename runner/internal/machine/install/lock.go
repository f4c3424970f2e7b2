package install

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/joinery/joinery/internal/node/event"
)

// Locked is the reason of a wait for somebody else's use of the package manager.
const Locked event.Reason = "PackageManagerBusy"

var (
	// apt, dpkg and rpm lock these with fcntl.
	lockFiles = []string{
		"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock",
		"/var/lib/rpm/.rpm.lock", "/usr/lib/sysimage/rpm/.rpm.lock", "/run/dnf/rpmtransaction.lock",
	}
	// dnf 4 writes its process's ID into these.
	pidFiles = []string{"/var/lib/dnf/rpmdb_lock.pid", "/var/cache/dnf/metadata_lock.pid", "/var/cache/dnf/download_lock.pid"}
)

// awaitLocks only looks. A lock is never broken: its holder may be halfway through a package.
func (i *Installer) awaitLocks() error {
	holder := i.lockHolder()
	if holder == "" {
		return nil
	}
	return event.Wait(Locked, "the package manager's lock, held by "+holder,
		"after a first boot this is usually the system's own update; let it finish, and do not delete the lock file")
}

func (i *Installer) lockHolder() string {
	for _, path := range lockFiles {
		file, err := os.Open(i.Root + path)
		if err != nil {
			continue
		}
		lock := syscall.Flock_t{Type: syscall.F_WRLCK}
		err = syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock)
		_ = file.Close()
		if err == nil && lock.Type != syscall.F_UNLCK {
			if name := i.process(int(lock.Pid)); name != "" {
				return name
			}
			return "another process"
		}
	}
	for _, path := range pidFiles {
		pid, _ := strconv.Atoi(strings.TrimSpace(i.Read(path)))
		if name := i.process(pid); name != "" && !i.fromEarlierBoot(path) {
			return name
		}
	}
	return ""
}

// process names one by its program. Its arguments may hold secrets.
func (i *Installer) process(pid int) string {
	name := strings.TrimSpace(i.Read(fmt.Sprintf("/proc/%d/comm", pid)))
	if name == "" {
		return ""
	}
	return fmt.Sprintf("%s (process %d)", name, pid)
}

// fromEarlierBoot reports whether a file is older than this boot, so that the ID in it means nothing now.
func (i *Installer) fromEarlierBoot(path string) bool {
	file, err := os.Stat(i.Root + path)
	if err != nil {
		return false
	}
	// systemd makes this node as it starts, and never touches it again.
	boot, err := os.Stat(i.Root + "/run/systemd/inaccessible/reg")
	return err == nil && file.ModTime().Before(boot.ModTime())
}

// dropDeadLocks removes what dnf left in an earlier boot. It would wait for whichever process has that ID now.
func (i *Installer) dropDeadLocks() error {
	for _, path := range pidFiles {
		if i.fromEarlierBoot(path) {
			if err := i.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}
