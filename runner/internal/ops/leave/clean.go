package leave

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinery/joinery/internal/atomicfile"
	"github.com/joinery/joinery/internal/node/event"
)

// kubeletFiles are named one by one, because users keep files of their own in that folder.
var kubeletFiles = strings.Fields(`
		config.yaml instance-config.yaml kubeadm-flags.env pki pods plugins plugins_registry pod-resources device-plugins checkpoints
		cpu_manager_state memory_manager_state dra_manager_state allocated_pods_state actuated_pods_state pod_status_manager_state`)

// Mounts is the kernel's table of mounts.
type Mounts interface {
	// Points lists the mount points, oldest first.
	Points() ([]string, error)
	Unmount(point string) error
}

// cleanKubelet removes the kubelet's state. Nothing is deleted while anything is
// mounted in it, since that would empty a pod's volume.
func cleanKubelet(dir string, mounts Mounts) error {
	dir, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	mounted := func() ([]string, error) {
		points, err := mounts.Points()
		return slices.DeleteFunc(points, func(point string) bool {
			return !slices.ContainsFunc(kubeletFiles, func(name string) bool { return strings.HasPrefix(point+"/", filepath.Join(dir, name)+"/") })
		}), err
	}
	points, err := mounted()
	if err != nil {
		return err
	}
	refusals := map[string]error{}
	for _, point := range slices.Backward(points) {
		refusals[point] = mounts.Unmount(point)
	}
	if points, err = mounted(); err != nil {
		return err
	} else if len(points) > 0 {
		point := points[len(points)-1]
		return event.Fail("StillMounted", fmt.Sprintf("%s is still mounted (%v)", point, refusals[point]), "end what uses it, or reboot, then leave again")
	}
	for _, name := range kubeletFiles {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return atomicfile.Sync(dir)
}
