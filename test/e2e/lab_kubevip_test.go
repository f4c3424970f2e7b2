//go:build e2e && linux

package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/test/internal/lab"
)

func TestLabKubeVIPImage(t *testing.T) {
	b := newBench(t)
	b.must(b.PreloadKubeVIP(b.ctx))
	m, err := b.Create(lab.MachineSpec{Name: "w1", Address: lab.WorkerAddress(1)})
	b.must(err)
	b.must(m.Boot())
	b.await(time.Minute, func(context.Context) error {
		_, err := m.Stat("/run/containerd/containerd.sock")
		return err
	})
	if images := b.run(m, "ctr", "--namespace=k8s.io", "images", "list", "--quiet"); !strings.Contains(images, "/kube-apiserver:") {
		t.Errorf("the cluster's own images are gone:\n%s", images)
	}
	if help := b.run(m, "ctr", "--namespace=k8s.io", "run", "--rm", lab.KubeVIPImage, "help"); !strings.Contains(help, "kube-vip [command]") {
		t.Errorf("the image printed %q", help)
	}
}
