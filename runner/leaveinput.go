package runner

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/joinery/joinery/internal/node/event"
	"github.com/joinery/joinery/runner/internal/machine/kubeadm"
)

const maxKubeconfigSize = 1 << 20

// readAdmin returns nil if there is no --kubeconfig.
func (c cli) readAdmin(ctx context.Context, path string) (*tls.Certificate, error) {
	if path == "" {
		return nil, nil
	}
	text, err := interruptible(ctx, func() ([]byte, error) {
		if path == "-" {
			return io.ReadAll(io.LimitReader(c.stdin, maxKubeconfigSize))
		}
		return os.ReadFile(path)
	})
	var admin *tls.Certificate
	if err == nil {
		admin, err = kubeadm.ClientCertificate(text)
	}
	if err != nil {
		return nil, event.NoCredentials.Stop("the kubeconfig cannot be used: "+err.Error(), "pass the output of `joinery kubeconfig`")
	}
	return admin, nil
}

func (c cli) confirmLeaving(ctx context.Context, flags leaveFlags, what string) error {
	question := "Evict this machine's pods, take it out of " + what + " and delete its keys?"
	switch {
	case flags.yes:
		return nil
	case flags.DestroyCluster:
		question += " The cluster may end with it."
	}
	return c.confirm(ctx, question)
}

// confirm returns nil if somebody at a terminal says yes.
func (c cli) confirm(ctx context.Context, question string) error {
	if file, ok := c.stdin.(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
			return errors.New("there is no terminal to ask on; pass --yes")
		}
	}
	fmt.Fprint(c.stderr, question+" [y/N] ")
	line, err := interruptible(ctx, func() ([]byte, error) { return bufio.NewReader(c.stdin).ReadBytes('\n') })
	if err != nil {
		fmt.Fprintln(c.stderr)
	} else if answer := strings.ToLower(strings.TrimSpace(string(line))); answer == "y" || answer == "yes" {
		return nil
	}
	return errors.New("nothing was changed; answer y, or pass --yes")
}

// interruptible lets Ctrl-C end a read, which it otherwise would not while the signal is caught.
func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
