// Package systemtest stands in for a machine in tests: its files are in a folder, and its programs only pretend.
package systemtest

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/joinery/joinery/runner/internal/machine/command"
	"github.com/joinery/joinery/runner/internal/machine/system"
)

// Machine is such a machine.
type Machine struct {
	system.System
	// Programs answers each command. Without it, all succeed in silence.
	Programs func(line string) (string, error)
	// Ran has each command's line, and Env the last one's environment.
	Ran, Env []string
	// Said is the log.
	Said strings.Builder
	t    *testing.T
}

// New returns a machine that has these files. Those in /usr/bin are its programs.
func New(t *testing.T, files map[string]string) *Machine {
	t.Setenv("PATH", "/usr/bin")
	m := &Machine{t: t}
	m.System = system.System{Root: t.TempDir(), Exec: m.exec, Log: slog.New(slog.NewTextHandler(&m.Said, nil))}
	for path, text := range files {
		m.Put(path, text)
	}
	return m
}

// Put writes a file.
func (m *Machine) Put(path, text string) {
	if err := m.Write(path, text, 0o755); err != nil {
		m.t.Fatal(err)
	}
}

func (m *Machine) exec(_ context.Context, c command.Command) (output string, err error) {
	line := strings.Join(c.Args, " ")
	m.Ran, m.Env = append(m.Ran, line), c.Env
	if m.Programs != nil {
		output, err = m.Programs(line)
	}
	if err != nil {
		return output, &command.Error{Args: c.Args, Output: output, Err: err}
	}
	if c.Stdout != nil {
		_, err = io.WriteString(c.Stdout, output)
		return "", err
	}
	return output, nil
}

// Did reports whether one command had all these parts.
func (m *Machine) Did(parts ...string) bool {
	return slices.ContainsFunc(m.Ran, func(line string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}
