//go:build linux

package sshtest

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// bin holds stand-ins for the programs that would act on the real machine.
//
//go:embed bin
var bin embed.FS

// assignment is how the scripts under test name every file that they touch.
var assignment = regexp.MustCompile(`(?m)^(\w+)='/`)

// Machine is a folder that scripts take for the root. The stand-ins in bin/ say which files steer them.
type Machine struct {
	t    *testing.T
	root string
}

func newMachine(t *testing.T) Machine {
	m := Machine{t, t.TempDir()}
	programs, _ := fs.Glob(bin, "bin/*")
	for _, name := range programs {
		text, _ := bin.ReadFile(name)
		m.Write(name, string(text))
	}
	m.Write("/run/systemd/system/.keep", "")
	m.Write("/proc/sys/kernel/random/boot_id", rand.Text())
	return m
}

// Path is where one of the machine's files really is.
func (m Machine) Path(name string) string { return filepath.Join(m.root, name) }

// Write makes a file, which may be a program, and the folders above it.
func (m Machine) Write(name, text string) {
	m.t.Helper()
	// Through a shell, or a process forked meanwhile would hold the program open for writing.
	cmd := exec.Command("sh", "-c", `mkdir -p "${0%/*}" && cat >"$0.part" && chmod 700 "$0.part" && mv "$0.part" "$0"`, m.Path(name))
	cmd.Stdin = bytes.NewReader([]byte(text))
	if out, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("%v: %s", err, out)
	}
}

// Read returns nothing for a file that is not there.
func (m Machine) Read(name string) string {
	text, _ := os.ReadFile(m.Path(name))
	return string(text)
}

// Remove deletes files and folders.
func (m Machine) Remove(names ...string) {
	m.t.Helper()
	for _, name := range names {
		if err := os.RemoveAll(m.Path(name)); err != nil {
			m.t.Fatal(err)
		}
	}
}

// Run runs a command as a login would, and fails the test if that does.
func (m Machine) Run(command string) {
	m.t.Helper()
	var output bytes.Buffer
	if status := m.run(command, &bytes.Buffer{}, &output, &output); status != 0 {
		m.t.Fatalf("%s: status %d: %s", command, status, &output)
	}
}

func (m Machine) run(command string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	input, _ := io.ReadAll(stdin) // as with sshd, a command gets whatever arrived
	cmd := exec.Command("/bin/sh", "-c", `[ ! -e "$ROOT/profile" ] || . "$ROOT/profile"; `+command)
	cmd.Env = []string{"ROOT=" + m.root, "PATH=" + m.Path("bin") + ":/usr/bin:/bin"}
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.root, stdout, stderr
	cmd.Stdin = bytes.NewReader(assignment.ReplaceAll(input, []byte("$1='"+m.root+"/")))
	_ = cmd.Run() // the status says how it went
	return cmd.ProcessState.ExitCode()
}
