//go:build linux

// Package command runs programs so that an error says what ran and what it printed.
package command

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
)

// Output runs cmd and returns its standard output, even if it fails.
func Output(cmd *exec.Cmd) (string, error) {
	return OutputFrom(cmd, (*exec.Cmd).Start)
}

// OutputFrom is [Output] for a command that something else must start, such as a namespace.
func OutputFrom(cmd *exec.Cmd, start func(*exec.Cmd) error) (string, error) {
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	err := start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), err
}

// Kill ends a command that was started, and waits until it is gone.
func Kill(cmd *exec.Cmd) error {
	err := cmd.Process.Kill()
	_ = cmd.Wait() // reports the kill
	return err
}
