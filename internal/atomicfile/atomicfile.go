// Package atomicfile changes files so that a crash or a power cut leaves either the old
// content or the new. None is ever readable by more users than its final mode allows.
package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write creates or replaces the file at path.
func Write(path string, data []byte, mode fs.FileMode) error {
	return publish(path, data, mode, os.Rename)
}

// Ensure is like [Write], and makes the file's folder if need be. It leaves alone
// a file that already holds data, and so succeeds on a full disk.
func Ensure(path string, data []byte, mode fs.FileMode) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := Write(path, data, mode); err != nil {
		return err
	}
	return Sync(filepath.Dir(dir))
}

// Create is like [Write], but fails with [fs.ErrExist] if path exists. Of two
// callers at once, exactly one succeeds.
func Create(path string, data []byte, mode fs.FileMode) error {
	return publish(path, data, mode, linkOrClaim)
}

// linkOrClaim falls back on claiming the name first, for file systems without
// hard links. There a reader may for an instant see an empty file.
func linkOrClaim(staged, path string) error {
	if err := os.Link(staged, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(claim.Close(), os.Rename(staged, path))
}

func publish(path string, data []byte, mode fs.FileMode, move func(staged, path string) error) error {
	dir := filepath.Dir(path)
	// The leading dot hides it from the kubelet, which reads whole folders.
	staged, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return blame(path, err)
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(data)
	if err == nil && mode != 0o600 {
		err = staged.Chmod(mode)
	}
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return blame(path, err)
	}
	if err := move(staged.Name(), path); err != nil {
		return blame(path, err)
	}
	return Sync(dir)
}

// blame names the file that the caller asked for, not the temporary one.
func blame(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}
