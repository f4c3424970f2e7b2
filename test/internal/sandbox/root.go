//go:build linux

package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// Root reaches a sandbox's files from outside. Unlike [os.Root] it follows
// absolute symbolic links, as the sandbox itself would.
type Root struct{ dir *os.File }

// openRoot treats dir as a root directory.
func openRoot(dir string) (Root, error) {
	file, err := os.Open(dir)
	return Root{file}, err
}

// Close releases the directory.
func (r Root) Close() error { return r.dir.Close() }

// OpenFile is like [os.OpenFile].
func (r Root) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	how := unix.OpenHow{Flags: uint64(flag | unix.O_CLOEXEC), Mode: uint64(mode.Perm()), Resolve: unix.RESOLVE_IN_ROOT}
	for {
		fd, err := unix.Openat2(int(r.dir.Fd()), name, &how)
		switch {
		case err == nil:
			return os.NewFile(uintptr(fd), name), nil
		case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EINTR):
			// A mount or a rename anywhere on the host can disturb the lookup.
		default:
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
}

// WriteFile is like [os.WriteFile], and makes missing directories.
func (r Root) WriteFile(name string, data []byte, mode fs.FileMode) error {
	if err := r.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	file, err := r.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

// MkdirAll is like [os.MkdirAll].
func (r Root) MkdirAll(name string) error {
	name = path.Join("/", name)
	if name == "/" {
		return nil
	}
	if err := r.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	err := r.inParent("mkdir", name, func(dir int, base string) error { return unix.Mkdirat(dir, base, 0o755) })
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Remove deletes a file.
func (r Root) Remove(name string) error {
	return r.inParent("remove", name, func(dir int, base string) error { return unix.Unlinkat(dir, base, 0) })
}

func (r Root) inParent(op, name string, f func(dir int, base string) error) error {
	dir, err := r.OpenFile(path.Dir(name), unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := f(int(dir.Fd()), path.Base(name)); err != nil {
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
	return nil
}
