//go:build linux

package cache

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/joinery/joinery/test/internal/command"
)

var (
	//go:embed packages/keys.sh
	keysScript string
	//go:embed packages/stage.sh
	stageScript string
	//go:embed packages/deb.sh
	debScript string
	//go:embed packages/rpm.sh
	rpmScript string
)

// Key is an OpenPGP public key.
type Key struct{ Armoured, Fingerprint string }

type keyring struct {
	dir                               string
	kubernetes, stale, docker, system Key
}

func (c *Cache) keys(ctx context.Context, tools string) (ring keyring, err error) {
	ring.dir, err = c.Item("keys", []string{tools, keysScript}, func(dir string) error {
		_, err := command.Output(inRoot(ctx, tools, keysScript, "out="+dir))
		return err
	})
	if err != nil {
		return ring, err
	}
	for name, key := range map[string]*Key{"kubernetes": &ring.kubernetes, "stale": &ring.stale, "docker": &ring.docker, "system": &ring.system} {
		armoured, armouredErr := os.ReadFile(filepath.Join(ring.dir, name+".asc"))
		fingerprint, fingerprintErr := os.ReadFile(filepath.Join(ring.dir, name+".fingerprint"))
		*key, err = Key{string(armoured), string(fingerprint)}, errors.Join(err, armouredErr, fingerprintErr)
	}
	return ring, err
}

// repositories returns the directory to serve, and the version of containerd in it.
func (c *Cache) repositories(ctx context.Context, im Images, system System, tools string, mounts ...string) (dir, containerd string, err error) {
	m, err := openModule(ctx, "containerd")
	if err != nil {
		return "", "", err
	}
	programs, err := c.containerd(ctx, m)
	if err != nil {
		return "", "", err
	}
	script, defaults := stageScript+debScript, "etc/default"
	if system == DNF {
		script, defaults = stageScript+rpmScript, "etc/sysconfig"
	}
	containerd = m.pinned(containerdModule)
	variables := []string{
		"KUBERNETES=" + im.Kubernetes.Version, "CONTAINERD=" + containerd, "CRI_TOOLS=" + m.pinned("sigs.k8s.io/cri-tools"), "DEFAULTS=" + defaults,
		"RELEASE=" + string(system),
	}
	mounts = append(mounts, "kubernetes="+im.Kubernetes.Layer, "debian="+im.Debian, "containerd="+programs)
	dir, err = c.Item("repositories-"+string(system), slices.Concat([]string{tools, script}, variables, mounts), func(dir string) error {
		cmd := inRoot(ctx, tools, script, append(mounts, "out="+dir)...)
		cmd.Env = append(cmd.Env, variables...)
		_, err := command.Output(cmd)
		return err
	})
	return dir, containerd, err
}
