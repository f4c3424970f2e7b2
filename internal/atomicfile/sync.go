package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Rename moves a file or folder within one filesystem, unless it has been moved already.
func Rename(from, to string) error {
	if err := os.Rename(from, to); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return Sync(filepath.Dir(to), filepath.Dir(from))
}

// Remove removes files for good and in order, each with any hidden copy that was held back or half written.
func Remove(paths ...string) error {
	for _, path := range paths {
		dir, name := filepath.Split(path)
		copies, _ := filepath.Glob(dir + "." + name + ".*") // the pattern is well formed
		for _, file := range append(copies, path) {
			if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if err := Sync(dir); err != nil {
			return err
		}
	}
	return nil
}

// Sync flushes files and folders. It skips those that are missing, or that the system cannot flush.
func Sync(paths ...string) error {
	if runtime.GOOS == "windows" {
		return nil // it flushes only what is open for writing
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err == nil {
			err = errors.Join(file.Sync(), file.Close())
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) &&
			!errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
			return err
		}
	}
	return nil
}

// SyncTree flushes every folder and regular file below root, if it exists.
func SyncTree(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || (!entry.IsDir() && !entry.Type().IsRegular()) {
			return err
		}
		return Sync(path)
	})
}
