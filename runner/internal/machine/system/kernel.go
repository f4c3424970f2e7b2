package system

import (
	"context"
	"os"
	"slices"
	"strings"
)

const (
	modulesFile = "/etc/modules-load.d/joinery.conf"
	// sysctlFile sorts after 99-sysctl.conf, in which hardened images turn forwarding off.
	sysctlFile = "/etc/sysctl.d/99-zz-joinery.conf"
)

// Kernel is the modules and settings that a node needs.
type Kernel struct {
	System
	IPv4, IPv6 bool
}

// missingModules looks for what each provides, since one that is built in shows nowhere else.
func (k Kernel) missingModules() (modules []string) {
	if !slices.Contains(strings.Fields(k.Read("/proc/filesystems")), "overlay") {
		modules = append(modules, "overlay")
	}
	if !k.Exists("/proc/sys/net/bridge/bridge-nf-call-iptables") {
		modules = append(modules, "br_netfilter")
	}
	return modules
}

// switches are the settings that must be 1, as paths below /proc/sys.
func (k Kernel) switches() (paths []string) {
	if k.IPv4 {
		paths = append(paths, "net/ipv4/ip_forward", "net/bridge/bridge-nf-call-iptables")
	}
	if k.IPv6 {
		paths = append(paths, "net/ipv6/conf/all/forwarding", "net/bridge/bridge-nf-call-ip6tables")
	}
	return paths
}

func (k Kernel) setting(path string) string { return strings.TrimSpace(k.Read("/proc/sys/" + path)) }

// Missing names what is not in force.
func (k Kernel) Missing() (missing []string) {
	for _, module := range k.missingModules() {
		missing = append(missing, "the module "+module)
	}
	for _, path := range k.switches() {
		if value := k.setting(path); value == "" || value == "0" {
			missing = append(missing, strings.ReplaceAll(path, "/", ".")+"=1")
		}
	}
	return missing
}

// LoadModules returns those that it could not load.
func (k Kernel) LoadModules(ctx context.Context) (missing []string) {
	for _, module := range k.missingModules() {
		_, _ = k.Run(ctx, "modprobe", module) // what counts is whether it is there afterwards
	}
	return k.missingModules()
}

// Prepare makes the settings, and has them and the modules come back at every boot. It needs [Kernel.LoadModules] first.
func (k Kernel) Prepare(ctx context.Context) error {
	var settings [][2]string
	for _, path := range k.advertisedInterfaces() {
		settings = append(settings, [2]string{path, "2"})
	}
	for _, path := range k.switches() {
		settings = append(settings, [2]string{path, "1"})
	}
	text := Header
	for _, setting := range settings {
		// With slashes, a dot in an interface's name stays a dot.
		text += setting[0] + " = " + setting[1] + "\n"
	}
	if err := k.Write(sysctlFile, text, 0o644); err != nil {
		return err
	}
	if err := k.Write(modulesFile, Header+"overlay\nbr_netfilter\n", 0o644); err != nil {
		return err
	}

	// A failure only warns, since kubeadm checks these.
	for _, setting := range settings {
		if now := k.setting(setting[0]); now != "" && now != setting[1] {
			if err := os.WriteFile(k.Root+"/proc/sys/"+setting[0], []byte(setting[1]+"\n"), 0o644); err != nil {
				k.Log.WarnContext(ctx, err.Error()+"; if this machine is a container, make that setting on its host")
			}
		}
	}
	return nil
}

// advertisedInterfaces returns the accept_ra setting of each interface whose default route
// the kernel takes from a router's advertisements. Below 2, forwarding makes it drop that route.
func (k Kernel) advertisedInterfaces() (paths []string) {
	if !k.IPv6 {
		return nil
	}
	for line := range strings.Lines(k.Read("/proc/net/ipv6_route")) {
		const prefixLength, device = 1, 9
		route := strings.Fields(line)
		if len(route) <= device || route[prefixLength] != "00" || route[device] == "lo" {
			continue
		}
		path := "net/ipv6/conf/" + route[device] + "/accept_ra"
		if value := k.setting(path); (value == "1" || value == "2") && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
