package leave

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/runner/internal/machine/command"
)

// KubeVIP is kube-vip's static pod, which may not exist, by the path of its manifest.
type KubeVIP string

// hidden is where the kubelet does not look, and the next run still finds the address.
func (k KubeVIP) hidden() string {
	dir, name := filepath.Split(string(k))
	return dir + "." + name + ".leaving"
}

// Hide has the kubelet stop the pod, which then gives up its lease.
func (k KubeVIP) Hide() error { return atomicfile.Rename(string(k), k.hidden()) }

// Show undoes Hide.
func (k KubeVIP) Show() error { return atomicfile.Rename(k.hidden(), string(k)) }

// addressVariable finds it in JSON and in YAML, for a manifest of the user's own.
var addressVariable = regexp.MustCompile(`name"?: *"?(?:vip_)?address"?,?\s+"?value"?: *["']?([0-9a-fA-F.:]+)["'\s]`)

// Address returns the virtual IP, or nothing.
func (k KubeVIP) Address() string {
	for _, path := range []string{string(k), k.hidden()} {
		manifest, _ := os.ReadFile(path)
		if match := addressVariable.FindSubmatch(manifest); match != nil && net.ParseIP(string(match[1])) != nil {
			return net.ParseIP(string(match[1])).String()
		}
	}
	return ""
}

// DropAddress takes an address off this machine. A kube-vip that was killed leaves its own behind.
func DropAddress(ctx context.Context, address string) error {
	devices, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, device := range devices {
		prefixes, _ := device.Addrs() // a pod's interface may have gone meanwhile
		for _, prefix := range prefixes {
			if ip, _, _ := net.ParseCIDR(prefix.String()); ip.String() == address {
				if _, err := command.Output(ctx, "ip", "address", "del", prefix.String(), "dev", device.Name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
