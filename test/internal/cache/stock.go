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
	// StaleKubernetesKey is that key as it was before it expired and was renewed.
	StaleKubernetesKey Key
	systemKey          Key
	// Containerd is the version on offer.
	Containerd string
}

// Stock returns a stock system that is offered the Kubernetes of im. The first call compiles containerd.
func (c *Cache) Stock(ctx context.Context, im Images, system System) (s Stock, err error) {
	var dir string
	if system == DNF {
		dir, err = c.dnfRoot(ctx)
	} else {
		dir, err = c.aptRoot(ctx, system)
	}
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
	s.KubernetesKey, s.StaleKubernetesKey, s.ContainerdKey, s.systemKey = keys.kubernetes, keys.stale, keys.docker, keys.system
	if s.Settings, err = c.stockSettings(ctx, system, s.Root, keys.system); err != nil {
		return s, err
	}
	s.Repositories, s.Containerd, err = c.repositories(ctx, im, system, s.Servers, "keys="+keys.dir, "stock="+dir)
	return s, err
}

// builtIn lets modprobe succeed for what the lab needs of the host's kernel anyway.
const builtIn = "kernel/fs/overlayfs/overlay.ko\nkernel/net/bridge/br_netfilter.ko\n"

func (c *Cache) stockSettings(ctx context.Context, system System, root string, key Key) (string, error) {
	files, err := stockSettingFiles(system, key)
	namespaced, namespacedErr := readFiles(stockFiles, "stock/any")
	var uname unix.Utsname
	if err := errors.Join(err, namespacedErr, unix.Uname(&uname)); err != nil {
		return "", err
	}
	maps.Copy(files, namespaced)
	modules := "usr/lib/modules/" + unix.ByteSliceToString(uname.Release[:])
	files[modules+"/modules.builtin"] = builtIn
	links := masks()
	// What the runner puts in sysctl.d has to come back after a reboot.
	delete(links, "etc/systemd/system/systemd-sysctl.service")

	return c.Item("settings-"+string(system), []string{fmt.Sprint(files, links), indexModules}, func(dir string) error {
		if err := writeLayer(dir, files, links); err != nil {
			return err
		}
		if system == DNF {
			if err := os.MkdirAll(filepath.Join(dir, "etc/pki/ca-trust/source/anchors"), 0o755); err != nil {
				return err
			}
		}
		_, err := command.Output(inRoot(ctx, root, indexModules, "out="+dir))
		return err
	})
}

// stockSettingFiles returns what tells a stock system of the lab, whichever kernel it runs on.
func stockSettingFiles(system System, key Key) (map[string]string, error) {
	files, err := readFiles(settings, ".")
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return nodeSetting.MatchString(name) })
	files["usr/share/keyrings/lab.asc"] = key.Armoured
	if system == DNF {
		own, err := readFiles(stockFiles, "stock/dnf")
		maps.Copy(files, own)
		return files, err
	}
	files["etc/apt/sources.list.d/debian.sources"] = "Types: deb\nURIs: http://mirror.lab.test/debian\nSuites: " + string(system) +
		"\nComponents: main\nSigned-By: /usr/share/keyrings/lab.asc\n"
	return files, nil
}

const indexModules = "depmod --basedir /mnt/out/usr"

// nodeSetting matches the prepared root's settings that a stock root must do without.
var nodeSetting = regexp.MustCompile(`containerd|kubelet`)
