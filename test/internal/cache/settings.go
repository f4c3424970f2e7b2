//go:build linux

package cache

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed etc
var settings embed.FS

// maskedUnits manage hardware, the kernel or the network, none of which a
// machine owns, or would take time or the console from a test.
var maskedUnits = []string{
	"apt-daily-upgrade.timer", "apt-daily.timer", "dpkg-db-backup.timer",
	"console-getty.service", "getty.target",
	"dev-hugepages.mount", "proc-sys-fs-binfmt_misc.automount", "sys-fs-fuse-connections.mount",
	"sys-kernel-config.mount", "sys-kernel-debug.mount", "sys-kernel-tracing.mount",
	"e2scrub_all.timer", "e2scrub_reap.service", "fstrim.timer",
	"haproxy.service", "networking.service", "nftables.service",
	"systemd-binfmt.service", "systemd-firstboot.service", "systemd-journald-audit.socket",
	"systemd-modules-load.service", "systemd-networkd-wait-online.service", "systemd-networkd.service",
	"systemd-pstore.service", "systemd-sysctl.service", "systemd-timesyncd.service", "systemd-udevd.service",
}

// Settings returns the filesystem layer that turns the Debian root into a node image.
func (c *Cache) Settings(k Kubernetes) (string, error) {
	files, err := nodeSettingFiles(k)
	if err != nil {
		return "", err
	}
	links := masks()
	links["etc/systemd/system/multi-user.target.wants/kubelet.service"] = "../kubelet.service"
	return c.Item("settings", []string{fmt.Sprint(files, links)}, func(dir string) error {
		return errors.Join(writeLayer(dir, files, links), os.MkdirAll(filepath.Join(dir, "etc/kubernetes/manifests"), 0o755))
	})
}

func nodeSettingFiles(k Kubernetes) (map[string]string, error) {
	files, err := readFiles(settings, ".")
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "@PAUSE_IMAGE@", k.Images["pause"])
	}
	return files, err
}

func masks() map[string]string {
	links := map[string]string{}
	for _, unit := range maskedUnits {
		links["etc/systemd/system/"+unit] = os.DevNull
	}
	return links
}

// readFiles returns what is below the directories, by its path from them.
func readFiles(from fs.FS, dirs ...string) (map[string]string, error) {
	files := map[string]string{}
	for _, dir := range dirs {
		err := fs.WalkDir(from, dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(from, name)
			files[strings.TrimPrefix(name, dir+"/")] = string(text)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func writeLayer(dir string, files, links map[string]string) error {
	for name, text := range files {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := create(dir, name, func(path string) error { return os.WriteFile(path, []byte(text), mode) }); err != nil {
			return err
		}
	}
	for name, target := range links {
		if err := create(dir, name, func(path string) error { return os.Symlink(target, path) }); err != nil {
			return err
		}
	}
	return nil
}

func create(dir, name string, write func(path string) error) error {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return write(path)
}
