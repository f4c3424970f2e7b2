// Package command runs a program so that ending its context ends everything it started.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// maxOutput bounds what is kept of a program's output. The end is what explains a failure.
const maxOutput = 1 << 20

// Command is a program to run. Its arguments are visible to every user of the machine.
type Command struct {
	Args []string
	// Env replaces the runner's environment, if set.
	Env []string
	// Stdout, if set, takes the standard output, which Run then leaves out.
	Stdout io.Writer
}

// Error is a failed Command.
type Error struct {
	Args   []string
	Output string
	Err    error
}

func (e *Error) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", strings.Join(e.Args, " "), e.Err, e.Output))
}

func (e *Error) Unwrap() error { return e.Err }

// Run returns stdout and stderr together, also when the program fails.
func (c Command) Run(ctx context.Context) (string, error) {
	var output tail
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.Env, &output, &output
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if errors.Is(err, syscall.ESRCH) {
			return os.ErrProcessDone
		}
		return err
	}
	// A daemon that the program left behind may hold its output open.
	cmd.WaitDelay = time.Second

	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return string(output), nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return string(output), &Error{Args: c.Args, Output: string(output), Err: err}
}

type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if len(*t) > maxOutput {
		*t = append(tail(nil), (*t)[len(*t)-maxOutput/2:]...)
	}
	return len(p), nil
}
