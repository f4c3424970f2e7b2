//go:build linux

package cache

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/joinery/joinery/test/internal/command"
)

// programs builds the tools that a module under test/ names, and returns their directory.
func (c *Cache) programs(ctx context.Context, name string, flags ...string) (string, error) {
	root, err := command.ModuleRoot(ctx)
	if err != nil {
		return "", err
	}
	module := filepath.Join(root, "test", name)
	goMod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	return c.Item(name, append([]string{string(goMod)}, flags...), func(dir string) error {
		build := exec.CommandContext(ctx, "go", "build", "-C", module, "-buildvcs=false", "-ldflags=-s -w", "-o", dir+"/")
		build.Args = append(append(build.Args, flags...), "tool")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		_, err := command.Output(build)
		return err
	})
}

// KubeVIP returns an image of the kube-vip that test/kubevip pins. Like upstream's, it runs /kube-vip.
func (c *Cache) KubeVIP(ctx context.Context, name string) (Image, error) {
	dir, err := c.programs(ctx, "kubevip")
	return Image{Name: name, entrypoint: []string{"/kube-vip"}, layers: []layer{program(dir+"/kube-vip", "")}}, err
}
