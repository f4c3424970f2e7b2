package machine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/atomicfile"
)

const asidePrefix = "removed-member-"

// EtcdData is etcd's data folder. Nothing here ever deletes from it.
type EtcdData string

func (d EtcdData) member() string { return filepath.Join(string(d), "member") }

// Unused reports whether the folder holds nothing but what a new volume has, and what was set aside.
func (d EtcdData) Unused() (bool, error) {
	names, err := list(string(d))
	inUse := func(name string) bool { return name != "lost+found" && !strings.HasPrefix(name, asidePrefix) }
	return !slices.ContainsFunc(names, inUse), err
}

// Contents reports whether etcd has written anything, and whether that includes its log.
func (d EtcdData) Contents() (files, log bool, err error) {
	top, topErr := list(d.member())
	logs, logsErr := list(filepath.Join(d.member(), "wal"))
	return len(top) > 0, len(logs) > 0, errors.Join(topErr, logsErr)
}

// SetAside moves etcd's files to where it will not find them, and returns that
// place. They stay inside the folder, which may be a volume of its own.
func (d EtcdData) SetAside() (string, error) {
	aside := filepath.Join(string(d), asidePrefix+time.Now().UTC().Format("20060102T150405.000Z"))
	if _, err := os.Lstat(d.member()); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return aside, atomicfile.Rename(d.member(), aside)
}

// list treats a missing folder as empty, and nothing else: data that cannot be read is still data.
func list(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}
