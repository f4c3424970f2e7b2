package command

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCancellingKillsTheChildrenToo(t *testing.T) {
	// The child holds a pipe open for as long as it lives.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	tooSlow, gone := errors.New("too slow"), make(chan error)
	go func() {
		reader, err := os.Open(pipe)
		cancel(tooSlow)
		if err == nil {
			_, err = io.ReadAll(reader)
			_ = reader.Close()
		}
		gone <- err
	}()

	output, err := Command{Args: []string{"sh", "-c", `echo begun; sleep 60 >"$0" & wait`, pipe}}.Run(ctx)
	if !errors.Is(err, tooSlow) || output != "begun\n" {
		t.Errorf("got %q, %v", output, err)
	}
	select {
	case err := <-gone:
		if err != nil {
			t.Fatal(err)
		}
	case <-time.After(30 * time.Second):
		t.Error("the child is still running")
	}
}

func TestErrorKeepsTheEndOfTheOutput(t *testing.T) {
	_, err := Command{Args: []string{"sh", "-c", "head -c 3000000 /dev/zero; echo the cause >&2; exit 3"}}.Run(t.Context())
	if err == nil || !strings.HasSuffix(err.Error(), "the cause") || len(err.Error()) > maxOutput+200 {
		t.Errorf("got %.100q", err)
	}
}
