package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/runner/internal/engine"
	"github.com/joinery/joinery/runner/internal/machine"
	"github.com/joinery/joinery/runner/internal/ops/steps"
)

// pullingFile has a boot's ID, then the images that were pulled in it and may not be on the disk yet.
const pullingFile = "/var/lib/joinery/pulling"

func (h host) images() engine.Step {
	return engine.Step{Name: "images", Limit: pullLimit, Run: h.pullImages, Once: true, Done: func() bool {
		return h.Settings.PullPolicy == "Never" || h.Journal.Passed(journal.Preflight)
	}}
}

func isPause(image string) bool { return strings.Contains(image, "/pause:") }

// pullImages fetches all at once, and before the cluster exists, what kubeadm
// would fetch one by one afterwards.
func (h host) pullImages(ctx context.Context) error {
	images, err := h.listImages(ctx)
	if err != nil {
		return err
	}
	if vip := steps.VirtualIPOf(h.Env); vip != nil {
		images = append(images, vip.Image)
	}
	if !h.ControlPlane() {
		images = slices.DeleteFunc(images, func(image string) bool {
			return !strings.Contains(image, "/kube-proxy:") && !isPause(image)
		})
	}

	runtime := h.Runtime()
	defer runtime.Close()
	missing, err := h.missingImages(ctx, runtime, images)
	if err == nil && len(missing) > 0 {
		err = h.pull(ctx, runtime, missing)
	}
	if err != nil && !h.ControlPlane() {
		// A worker can join without them, and its kubelet will go on trying.
		h.Host.Log.WarnContext(ctx, engine.Explain(err).Message)
		return nil
	}
	return err
}

// missingImages counts those whose pull was cut off among them. containerd flushes its record
// of an image but not the files, so a power cut leaves an image that is there and cannot run.
func (h host) missingImages(ctx context.Context, runtime machine.Runtime, images []string) (missing []string, err error) {
	if record := strings.Fields(h.Host.Read(pullingFile)); len(record) > 0 && record[0] != h.Host.BootID() {
		h.Host.Log.InfoContext(ctx, "discarding the images of an interrupted pull")
		for _, image := range record[1:] {
			if err := runtime.RemoveImage(ctx, image); err != nil {
				return nil, err
			}
		}
		if h.usesContainerd() {
			if err := h.containerd().DropUnfinishedPulls(ctx); err != nil {
				return nil, err
			}
		}
	}
	for _, image := range images {
		if has, err := runtime.Has(ctx, image); err != nil {
			return nil, err
		} else if !has {
			missing = append(missing, image)
		}
	}
	return missing, h.flushImages()
}

func (h host) flushImages() error {
	if h.Host.Exists(pullingFile) {
		h.Host.Sync()
	}
	return h.Host.Remove(pullingFile)
}

func (h host) pull(ctx context.Context, runtime machine.Runtime, images []string) error {
	if err := h.Host.Write(pullingFile, h.Host.BootID()+"\n"+strings.Join(images, "\n")+"\n", 0o644); err != nil {
		return err
	}
	errs := make([]error, len(images))
	var pulls sync.WaitGroup
	for i, image := range images {
		pulls.Go(func() {
			if err := runtime.Pull(ctx, image); err != nil {
				errs[i] = fmt.Errorf("failed to pull image %s: %w", image, err)
			} else {
				h.Host.Log.InfoContext(ctx, "pulled "+image)
			}
		})
	}
	pulls.Wait()
	return errors.Join(append(errs, h.flushImages())...)
}
