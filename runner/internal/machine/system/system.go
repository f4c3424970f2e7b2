// Package system sets up the operating system beneath the packages: the kernel, swap,
// SELinux, firewalld and the trusted CAs. Each change is written down before it is
// made, so that what is seen to be in force also outlasts a reboot.
package system

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/runner/internal/machine/command"
)

// Header begins the files that are the runner's own.
const Header = "# Written by Joinery.\n"

// System is a machine's files and programs.
type System struct {
	// Root is empty, except in tests.
	Root string
	Exec func(context.Context, command.Command) (string, error)
	Log  *slog.Logger
}

// Local returns this machine.
func Local(log *slog.Logger) System {
	return System{Log: log, Exec: func(ctx context.Context, c command.Command) (string, error) { return c.Run(ctx) }}
}

// Run runs a program, and returns all that it printed.
func (s System) Run(ctx context.Context, args ...string) (string, error) {
	return s.Exec(ctx, command.Command{Args: args})
}

// Read returns a file's text, or nothing if it cannot be read.
func (s System) Read(path string) string {
	data, _ := os.ReadFile(s.Root + path)
	return string(data)
}

// Exists reports whether there is anything at path.
func (s System) Exists(path string) bool {
	_, err := os.Stat(s.Root + path)
	return err == nil
}

// Glob returns the paths that match a pattern.
func (s System) Glob(pattern string) []string {
	paths, _ := filepath.Glob(s.Root + pattern)
	for i := range paths {
		paths[i] = strings.TrimPrefix(paths[i], s.Root)
	}
	return paths
}

// Has reports whether a program is installed.
func (s System) Has(program string) bool {
	return slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		info, err := os.Stat(filepath.Join(s.Root, dir, program))
		return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
	})
}

// Write replaces a file, whole or not at all.
func (s System) Write(path, text string, mode fs.FileMode) error {
	return atomicfile.Ensure(s.Root+path, []byte(text), mode)
}

// Rewrite replaces a file that is not the runner's, keeping its mode and any link to it.
func (s System) Rewrite(path, text string) error {
	target, err := filepath.EvalSymlinks(s.Root + path)
	if errors.Is(err, fs.ErrNotExist) {
		return s.Write(path, text, 0o644)
	}
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return atomicfile.Ensure(target, []byte(text), info.Mode().Perm())
}

// Remove removes a file for good, if it exists.
func (s System) Remove(path string) error {
	if !s.Exists(path) {
		return nil
	}
	return atomicfile.Remove(s.Root + path)
}

// Unit returns whether a unit starts at boot and whether it runs, in systemd's words.
// The first is empty if there is no such unit.
func (s System) Unit(ctx context.Context, name string) (fileState, activeState string, err error) {
	output, err := s.Run(ctx, "systemctl", "show", "--property=UnitFileState,ActiveState", name)
	return Value(output, "UnitFileState"), Value(output, "ActiveState"), err
}

// Value returns what the last NAME=VALUE line for a name sets, without its quotes.
func Value(text, name string) (value string) {
	for line := range strings.Lines(text) {
		if rest, found := strings.CutPrefix(strings.TrimSpace(line), name+"="); found {
			value = strings.Trim(rest, `"'`)
		}
	}
	return value
}
