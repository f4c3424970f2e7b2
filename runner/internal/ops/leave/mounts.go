package leave

import (
	"syscall"

	"github.com/moby/sys/mountinfo"
)

// kernelMounts are this machine's.
type kernelMounts struct{}

func (kernelMounts) Points() (points []string, err error) {
	mounts, err := mountinfo.GetMounts(nil)
	for _, mount := range mounts {
		points = append(points, mount.Mountpoint)
	}
	return points, err
}

// Unmount is never lazy: a volume that is still in use should be heard of.
func (kernelMounts) Unmount(point string) error { return syscall.Unmount(point, 0) }
