//go:build linux

package cache

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/unix"

	"github.com/joinery/joinery/test/internal/command"
)

//go:embed stock
var stockFiles embed.FS

// PackageManager is what a stock root installs with.
type PackageManager string

// The package managers.
const (
	Apt PackageManager = "apt"
	DNF PackageManager = "dnf"
)

// Stock is an operating system with nothing of Kubernetes, and all that it takes to make a node of it.
type Stock struct {
	// Root goes under the layer Settings.
	Root, Settings string
	// Servers is a root with docker-registry and tinyproxy.
	Servers string
	// Repositories has pkgs.k8s.io/, download.docker.com/ and the system's own packages.
	Repositories string
	// KubernetesKey and ContainerdKey sign the first two.
	KubernetesKey, ContainerdKey Key
	// Containerd is the version on offer.
	Containerd string
}

// Stock returns a stock system that is offered the Kubernetes of im. The first call compiles containerd.
func (c *Cache) Stock(ctx context.Context, im Images, manager PackageManager) (s Stock, err error) {
	base := c.aptRoot
	if manager == DNF {
		base = c.dnfRoot
	}
	dir, err := base(ctx)
	if err != nil {
		return s, err
	}
	s.Root = filepath.Join(dir, "root")
	if s.Servers, err = c.depotRoot(ctx); err != nil {
		return s, err
	}
	keys, err := c.keys(ctx, s.Servers)
	if err != nil {
		return s, err
	}
	s.KubernetesKey, s.ContainerdKey = keys.kubernetes, keys.docker
	if s.Settings, err = c.stockSettings(ctx, manager, s.Root, keys.system); err != nil {
		return s, err
	}
	s.Repositories, s.Containerd, err = c.repositories(ctx, im, manager, s.Servers, "keys="+keys.dir, "stock="+dir)
	return s, err
}

// builtIn lets modprobe succeed for what the lab needs of the host's kernel anyway.
const builtIn = "kernel/fs/overlayfs/overlay.ko\nkernel/net/bridge/br_netfilter.ko\n"

func (c *Cache) stockSettings(ctx context.Context, manager PackageManager, root string, system Key) (string, error) {
	files, err := readFiles(stockFiles, "stock/any", "stock/"+string(manager))
	prepared, preparedErr := readFiles(settings, ".")
	var uname unix.Utsname
	if err := errors.Join(err, preparedErr, unix.Uname(&uname)); err != nil {
		return "", err
	}
	maps.DeleteFunc(prepared, func(name, _ string) bool { return nodeSetting.MatchString(name) })
	maps.Copy(files, prepared)
	files["usr/share/keyrings/lab.asc"] = system.Armoured
	modules := "usr/lib/modules/" + unix.ByteSliceToString(uname.Release[:])
	files[modules+"/modules.builtin"] = builtIn
	links := masks()
	// What the runner puts in sysctl.d has to come back after a reboot.
	delete(links, "etc/systemd/system/systemd-sysctl.service")

	return c.Item("settings-"+string(manager), []string{fmt.Sprint(files, links), indexModules}, func(dir string) error {
		if err := writeLayer(dir, files, links); err != nil {
			return err
		}
		if manager == DNF {
			if err := os.MkdirAll(filepath.Join(dir, "etc/pki/ca-trust/source/anchors"), 0o755); err != nil {
				return err
			}
		}
		_, err := command.Output(inRoot(ctx, root, indexModules, "out="+dir))
		return err
	})
}

const indexModules = "depmod --basedir /mnt/out/usr"

// nodeSetting matches the prepared root's settings that a stock root must do without.
var nodeSetting = regexp.MustCompile(`containerd|kubelet`)
