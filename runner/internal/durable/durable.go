// Package durable writes files so that a crash or a power cut leaves either the
// old content or the new.
package durable

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path, making its folder if need be. A file that
// already holds data is left alone, so that this succeeds on a full disk.
func Write(path string, data []byte, mode fs.FileMode) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// The leading dot hides it from the kubelet, which reads whole folders.
	file, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())

	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return Sync(dir, filepath.Dir(dir))
}

// Rename moves a file or folder within one filesystem.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return Sync(filepath.Dir(to), filepath.Dir(from))
}

// RenameIfThere is [Rename] for something that may have been moved already.
func RenameIfThere(from, to string) error {
	if err := Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sync flushes files and folders that another program wrote. Missing ones are skipped.
func Sync(paths ...string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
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
