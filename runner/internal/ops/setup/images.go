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
	errs := make([]error, len(images))
	var pulls sync.WaitGroup
	for i, image := range images {
		pulls.Go(func() { errs[i] = h.pull(ctx, runtime, image) })
	}
	pulls.Wait()

	if err := errors.Join(errs...); err != nil {
		if h.ControlPlane() {
			return err
		}
		// A worker can join without them, and its kubelet will go on trying.
		h.Host.Log.WarnContext(ctx, engine.Explain(err).Message)
	}
	return nil
}

func (h host) pull(ctx context.Context, runtime machine.Runtime, image string) error {
	has, err := runtime.Has(ctx, image)
	if err != nil || has {
		return err
	}
	if err := runtime.Pull(ctx, image); err != nil {
		return fmt.Errorf("failed to pull image %s: %w", image, err)
	}
	h.Host.Log.InfoContext(ctx, "pulled "+image)
	return nil
}
