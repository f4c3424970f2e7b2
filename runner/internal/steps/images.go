package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/joinery/joinery/runner/failure"
	"github.com/joinery/joinery/runner/internal/machine/cri"
)

func (n *Node) hasImages() bool {
	return n.pulled || n.kubeadm.Settings.PullPolicy == "Never" || n.journal.Passed(stepPreflight)
}

// listImages asks kubeadm once, and returns a copy.
func (n *Node) listImages(ctx context.Context) ([]string, error) {
	if n.host.images == nil {
		images, err := n.kubeadm.Images(ctx, n.plan.Kubeadm.Cluster)
		if err != nil {
			return nil, err
		}
		n.host.images = images
	}
	return slices.Clone(n.host.images), nil
}

func isPause(image string) bool { return strings.Contains(image, "/pause:") }

// pullImages fetches all at once, and before the cluster exists, what kubeadm
// would fetch one by one afterwards.
func (n *Node) pullImages(ctx context.Context) error {
	images, err := n.listImages(ctx)
	if err != nil {
		return err
	}
	if vip := n.virtualIP(); vip != nil {
		images = append(images, vip.Image)
	}
	if !n.isControlPlane() {
		images = slices.DeleteFunc(images, func(image string) bool {
			return !strings.Contains(image, "/kube-proxy:") && !isPause(image)
		})
	}

	runtime := n.runtime()
	defer runtime.Close()
	errs := make([]error, len(images))
	var pulls sync.WaitGroup
	for i, image := range images {
		pulls.Go(func() { errs[i] = n.pull(ctx, runtime, image) })
	}
	pulls.Wait()

	if err := errors.Join(errs...); err != nil {
		if n.isControlPlane() {
			return err
		}
		// A worker can join without them, and its kubelet will go on trying.
		n.log.WarnContext(ctx, failure.Classify(err.Error()).Cause)
	}
	n.pulled = true
	return nil
}

func (n *Node) pull(ctx context.Context, runtime *cri.Client, image string) error {
	has, err := runtime.Has(ctx, image)
	if err != nil || has {
		return err
	}
	if err := runtime.Pull(ctx, image); err != nil {
		return fmt.Errorf("failed to pull image %s: %w", image, err)
	}
	n.log.InfoContext(ctx, "pulled "+image)
	return nil
}
