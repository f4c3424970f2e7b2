package runnerbin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// keptSettings say where Go finds modules and toolchains and where it keeps its
// caches. They cannot change the binary. Every other Go setting is dropped.
var keptSettings = []string{
	"GOAUTH", "GOCACHE", "GOCACHEPROG", "GOINSECURE", "GOMODCACHE", "GONOPROXY", "GONOSUMDB", "GOPATH",
	"GOPRIVATE", "GOPROXY", "GOSUMDB", "GOTMPDIR", "GOTOOLCHAIN", "GOVCS",
}

// toolchain is the go command as the user has set it up.
type toolchain struct {
	version  string
	settings map[string]string
}

func findToolchain(ctx context.Context, module string) (toolchain, error) {
	env := append(os.Environ(), "GOFLAGS=-mod=readonly", "GOWORK=off", "GO111MODULE=on", "GOEXPERIMENT=", "GOOS=", "GOARCH=")
	output, err := runGo(ctx, module, env, "env", "-json")
	if errors.Is(err, exec.ErrNotFound) {
		return toolchain{}, errors.New("this build of joinery compiles its runner, and go is not on the PATH; " +
			"install Go, or pass --runner-dir with a folder that `joinery runner export` wrote")
	}
	var tool toolchain
	if err == nil {
		err = json.Unmarshal(output, &tool.settings)
	}
	if err != nil {
		return toolchain{}, fmt.Errorf("asking Go for its settings: %w", err)
	}
	tool.version = tool.settings["GOVERSION"]
	return tool, nil
}

func (t toolchain) environment(architecture string) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, isSetting := t.settings[name]
		return isSetting && name != "GOROOT"
	})
	for _, name := range keptSettings {
		env = append(env, name+"="+t.settings[name])
	}
	// GOENV=off, since an unset variable would fall back on what `go env -w` wrote.
	return append(env, "GOENV=off", "GOWORK=off", "GOFLAGS=-mod=readonly", "CGO_ENABLED=0",
		"GOOS=linux", "GOARCH="+architecture, "GOAMD64=v1", "GOARM64=v8.0")
}

func runGo(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}
