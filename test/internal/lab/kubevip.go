//go:build linux

package lab

import (
	"context"
	"errors"
	"fmt"

	"github.com/joinery/joinery/test/internal/cache"
)

// KubeVIPImage is the image that [Lab.PreloadKubeVIP] provides.
const KubeVIPImage = "ghcr.io/kube-vip/kube-vip:v1.0.0"

// PreloadKubeVIP puts [KubeVIPImage] in the containerd of every prepared machine.
// Call it before the first [Lab.Create]:
//
//	b := newBench(t)
//	b.must(b.PreloadKubeVIP(b.ctx))
//	c := b.newCluster(spec, t.TempDir())
//
// No registry has the image, so its pod must not ask for it to be pulled always.
// The first call on a host compiles kube-vip, which takes minutes.
func (l *Lab) PreloadKubeVIP(ctx context.Context) error {
	if len(l.Machines()) > 0 {
		return errors.New("kube-vip must be preloaded before any machine is created")
	}
	image, err := l.cache.KubeVIP(ctx, KubeVIPImage)
	if err != nil {
		return err
	}
	store, err := l.cache.Item("images-kubevip", []string{l.image.store, fmt.Sprint(image)}, func(dir string) error {
		return l.importImages(ctx, []cache.Image{image}, dir)
	})
	if err == nil {
		l.image.store = store
	}
	return err
}
