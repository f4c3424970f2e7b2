package leave

import (
	"os"
	"strings"
	"syscall"
)

// KernelMounts are this machine's mounts.
type KernelMounts struct{}

// Points implements [Mounts].
func (KernelMounts) Points() ([]string, error) {
	table, err := os.ReadFile("/proc/self/mountinfo")
	return mountPoints(string(table)), err
}

// Unmount is never lazy: a volume that is still in use should be heard of.
func (KernelMounts) Unmount(point string) error { return syscall.Unmount(point, 0) }

func mountPoints(mountinfo string) (points []string) {
	const column = 4
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Split(line, " "); len(fields) > column {
			points = append(points, unescape.Replace(fields[column]))
		}
	}
	return points
}
