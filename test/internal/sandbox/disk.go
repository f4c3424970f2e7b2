//go:build linux

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Disk is a root filesystem that stays mounted across boots. Its mounts are in
// a namespace that belongs to one thread of this process, and every process
// started from it is killed when that thread ends.
type Disk struct {
	// Root reaches the disk's files.
	Root Root

	dir, mountpoint string
	work            chan func()
}

// NewDisk mounts a writable overlay on the layers, topmost first, and keeps
// the changes in dir. If dir has a "var", that becomes /var: containerd cannot
// put its own overlays on an overlay.
func NewDisk(dir string, layers ...string) (*Disk, error) {
	d := &Disk{dir: dir, mountpoint: filepath.Join(dir, "root"), work: make(chan func())}
	for _, name := range []string{"root", "upper", "work"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o755); err != nil {
			return nil, err
		}
	}
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with the goroutine
		for f := range d.work {
			f()
		}
	}()
	if err := d.do(func() error { return d.mount(layers) }); err != nil {
		close(d.work)
		return nil, err
	}
	return d, nil
}

func (d *Disk) do(f func() error) error {
	result := make(chan error)
	d.work <- func() { result <- f() }
	return <-result
}

func (d *Disk) mount(layers []string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("making a mount namespace: %w", err)
	}
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	// Without "volatile", unmounting would sync the whole of the host's filesystem.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s/upper,workdir=%[2]s/work,volatile", strings.Join(layers, ":"), d.dir)
	if err := mount("overlay", d.mountpoint, "overlay", 0, options); err != nil {
		return err
	}
	err := mount(d.dir+"/var", d.mountpoint+"/var", "", unix.MS_BIND, "")
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	d.Root, err = openRoot(d.mountpoint)
	return err
}

// AddVolume puts an empty filesystem of the given size at path. Later boots see it.
func (d *Disk) AddVolume(path string, size int64) error {
	return d.do(func() error {
		target := filepath.Join(d.mountpoint, path)
		if err := os.MkdirAll(target, 0o755); err != nil {
			return err
		}
		return mount("volume", target, "tmpfs", 0, fmt.Sprintf("size=%d,mode=755", size))
	})
}

// Start starts one of the disk's programs, named by its absolute path, with the
// disk as its root and ns as its network.
func (d *Disk) Start(cmd *exec.Cmd, ns *Netns) error {
	cmd.Dir, cmd.Env = "/", environment
	return d.start(cmd, ns, syscall.SysProcAttr{Chroot: d.mountpoint})
}

func (d *Disk) start(cmd *exec.Cmd, ns *Netns, attr syscall.SysProcAttr) error {
	// In a session of its own it misses Ctrl-C, and lives until its logs are saved.
	attr.Setsid, attr.Pdeathsig = true, syscall.SIGKILL
	cmd.SysProcAttr = &attr
	return d.do(func() error { return ns.Do(cmd.Start) })
}

// Destroy unmounts the disk and deletes its changes.
func (d *Disk) Destroy() error {
	err := errors.Join(d.Root.Close(), d.do(func() error { return unix.Unmount(d.mountpoint, unix.MNT_DETACH) }))
	close(d.work)
	return errors.Join(err, os.RemoveAll(d.dir))
}

func mount(source, target, fstype string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, fstype, flags, options); err != nil {
		return fmt.Errorf("mounting %q on %s: %w", source, target, err)
	}
	return nil
}
