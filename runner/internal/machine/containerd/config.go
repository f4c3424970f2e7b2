package containerd

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/semver"
)

const (
	// PluginDir is where the package kubernetes-cni and the pod networks put CNI plugins.
	PluginDir = "/opt/cni/bin"
	hostsDir  = "/etc/containerd/certs.d"
	runcShim  = "io.containerd.runc.v2"
	upstream  = "registry.k8s.io/"
)

// DistributionPluginDirs are where Debian and Fedora keep their own CNI plugins.
var DistributionPluginDirs = []string{"/usr/lib/cni", "/usr/libexec/cni"}

var (
	schemaVersion   = setting{"", "version"}
	disabledPlugins = setting{"", "disabled_plugins"}
)

// schema says where a version of the configuration keeps what a node needs.
type schema struct {
	runtime, registry string
	pause             setting
}

func schemaOf(d document) schema {
	if version, _ := strconv.Atoi(d.get(schemaVersion)); version >= 3 {
		const images = `plugins."io.containerd.cri.v1.images"`
		return schema{`plugins."io.containerd.cri.v1.runtime"`, images + ".registry", setting{images + ".pinned_images", "sandbox"}}
	}
	const cri = `plugins."io.containerd.grpc.v1.cri"`
	return schema{cri, cri + ".registry", setting{cri, "sandbox_image"}}
}

func (s schema) cni(key string) setting { return setting{s.runtime + ".cni", key} }
func (s schema) hosts() setting         { return setting{s.registry, "config_path"} }
func (s schema) shim(runtime string) setting {
	return setting{s.runtime + ".containerd.runtimes." + runtime, "runtime_type"}
}

func (s schema) systemdCgroup(runtime string) setting {
	return setting{s.shim(runtime).table + ".options", "SystemdCgroup"}
}

// state is the configuration file, and what containerd makes of it with its defaults and imports.
// The two may be of different versions.
type state struct{ file, effective document }

// Needs is what a node asks of containerd.
type Needs struct {
	// Pause is the image that kubeadm names, or empty to keep containerd's.
	Pause string
	// Fresh is set if packages have just been installed, so that nobody relies on their defaults yet.
	Fresh bool
	// HasPlugins is set if there are CNI plugins in [PluginDir].
	HasPlugins bool
	Mirrors    map[string][]string
}

// withCRI returns the file with CRI on, which Docker's package turns off.
func withCRI(file document) document {
	all := file.list(disabledPlugins)
	kept := slices.DeleteFunc(slices.Clone(all), func(plugin string) bool {
		return plugin == "cri" || plugin == "io.containerd.grpc.v1.cri" || strings.HasPrefix(plugin, "io.containerd.cri.v1.")
	})
	if len(kept) == len(all) {
		return file
	}
	return file.with(disabledPlugins, array(kept))
}

// versioned returns a file in which settings can be made. One without a version is of version 1.
func versioned(file document, v semver.Version) (document, error) {
	switch {
	case cmp.Or(file.get(schemaVersion), "1") != "1":
		return file, nil
	case file.hasBelow("plugins"):
		return nil, errors.New("it is of version 1")
	case v.Major < 2:
		return file.with(schemaVersion, "2"), nil
	default:
		return file.with(schemaVersion, "3"), nil
	}
}

// meeting returns the file as a node needs it.
func (s state) meeting(needs Needs) (document, error) {
	file, in, from := s.file, schemaOf(s.file), schemaOf(s.effective)

	// Somebody's own choice of image stands, unless it is in a registry that the cluster does not use.
	pause := s.effective.get(from.pause)
	if needs.Pause != "" && pause != needs.Pause && strings.HasPrefix(pause, upstream) && (!file.has(in.pause) || !strings.HasPrefix(needs.Pause, upstream)) {
		file = file.with(in.pause, quote(needs.Pause))
	}
	for _, key := range []string{"bin_dir", "bin_dirs"} {
		if needs.Fresh && needs.HasPlugins && slices.Contains(DistributionPluginDirs, path.Clean(file.get(in.cni(key)))) {
			file = file.with(in.cni(key), map[string]string{"bin_dir": quote(PluginDir), "bin_dirs": array([]string{PluginDir})}[key])
		}
	}
	if len(needs.Mirrors) > 0 && s.effective.get(from.hosts()) != s.hostsDir() {
		if s.effective.hasBelow(from.registry + ".mirrors") {
			return nil, errors.New("it has registry.mirrors of its own, which containerd cannot combine with host.registryMirrors")
		}
		file = file.with(in.hosts(), quote(s.hostsDir()))
	}
	if needs.Fresh && !file.has(in.systemdCgroup(s.runtime())) {
		file = state{file, s.effective}.withSystemdCgroup(true)
	}
	return file, nil
}

// hostsDir is one folder: given a list, some releases of 2.x find nothing when they pull.
func (s state) hostsDir() string {
	first, _, _ := strings.Cut(s.effective.get(schemaOf(s.effective).hosts()), ":")
	return cmp.Or(first, hostsDir)
}

func (s state) runtime() string {
	return cmp.Or(s.effective.get(setting{schemaOf(s.effective).runtime + ".containerd", "default_runtime_name"}), "runc")
}

// withSystemdCgroup returns the file with the default runtime's cgroup driver set, if that runtime has one.
func (s state) withSystemdCgroup(on bool) document {
	file, in, from, runtime := s.file, schemaOf(s.file), schemaOf(s.effective), s.runtime()
	if s.effective.get(from.shim(runtime)) != runcShim || (s.effective.get(from.systemdCgroup(runtime)) == "true") == on {
		return file
	}
	// In 1.x, to name a runtime at all is to drop its defaults.
	if !file.has(in.shim(runtime)) {
		file = file.with(in.shim(runtime), quote(runcShim))
	}
	return file.with(in.systemdCgroup(runtime), strconv.FormatBool(on))
}
