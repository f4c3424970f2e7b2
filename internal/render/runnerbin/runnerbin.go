// Package runnerbin finds or builds the joinery-runner binaries.
package runnerbin

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// FileName is the name of an architecture's runner, wherever runners are kept.
func FileName(architecture string) string { return "joinery-runner-linux-" + architecture }

// Load returns a runner for each architecture: from dir if that is set, else the
// one that a release build carries, else compiled from the embedded source.
// It tells progress before it starts a compiler.
func Load(ctx context.Context, dir string, architectures []string, progress io.Writer) (map[string][]byte, error) {
	if dir == "" && carried == nil && len(architectures) > 0 {
		return compile(ctx, architectures, progress)
	}
	runners := map[string][]byte{}
	for _, architecture := range architectures {
		var err error
		if dir != "" {
			runners[architecture], err = read(filepath.Join(dir, FileName(architecture)), architecture)
		} else {
			runners[architecture], err = fs.ReadFile(carried, "release/"+FileName(architecture))
		}
		if err != nil {
			return nil, err
		}
	}
	return runners, nil
}

func read(path, architecture string) ([]byte, error) {
	binary, err := os.ReadFile(path)
	if err == nil {
		err = checkProgram(path, binary, architecture)
	}
	if err != nil {
		return nil, fmt.Errorf("--runner-dir has no runner for %s: %w; `joinery runner export` writes one", architecture, err)
	}
	return binary, nil
}

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// checkProgram catches a swapped, cut-off or failed download. A script runs anywhere.
func checkProgram(path string, binary []byte, architecture string) error {
	if bytes.HasPrefix(binary, []byte("#!")) {
		return nil
	}
	program, err := elf.NewFile(bytes.NewReader(binary))
	if err != nil {
		return fmt.Errorf("%s is not a whole Linux program", path)
	}
	for _, segment := range program.Progs {
		if segment.Off+segment.Filesz > uint64(len(binary)) {
			return fmt.Errorf("%s is not a whole Linux program", path)
		}
	}
	if program.Machine != machines[architecture] {
		return fmt.Errorf("%s is built for another architecture (%s)", path, program.Machine)
	}
	return nil
}
