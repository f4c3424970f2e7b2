package kubevip

import (
	"net/netip"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/joinery/joinery/internal/atomicfile"
)

// File is the path of a manifest, which may not exist, and may be the user's own.
type File string

// hidden is where the kubelet does not look, and the next run still finds the address.
func (f File) hidden() string {
	dir, name := filepath.Split(string(f))
	return dir + "." + name + ".leaving"
}

// Hide has the kubelet stop the pod, which then gives up its lease.
func (f File) Hide() error { return atomicfile.Rename(string(f), f.hidden()) }

// Show undoes Hide.
func (f File) Show() error { return atomicfile.Rename(f.hidden(), string(f)) }

// Address returns the virtual IP, or nothing.
func (f File) Address() string {
	for _, path := range []string{string(f), f.hidden()} {
		var pod Pod
		manifest, _ := os.ReadFile(path)
		_ = yaml.Unmarshal(manifest, &pod) // what the kubelet cannot read has no address either
		for _, c := range pod.Spec.Containers {
			for _, v := range c.Env {
				if address, err := netip.ParseAddr(v.Value); err == nil && (v.Name == "address" || v.Name == "vip_address") {
					return address.String()
				}
			}
		}
	}
	return ""
}
