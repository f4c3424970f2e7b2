//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/joinery/joinery/test/internal/command"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// TestReadme boots what the README's first command writes. Its spec has the lab's version, and none of its settings.
func TestReadme(t *testing.T) {
	const example, endpointName = "examples/cluster.yaml", "api.example.com"
	var depot *lab.Depot
	b, dir := newBenchWith(t, func(l *lab.Lab) (err error) {
		depot, err = l.UseSlowRegistry(interrupted, linkSpeed)
		return err
	}), t.TempDir()
	depot.AnswerAsUpstream()
	root, err := command.ModuleRoot(b.ctx)
	b.must(err)
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	b.must(err)
	first := regexp.MustCompile("```sh\ngo run ./cmd/joinery (.*)").FindSubmatch(readme)
	if first == nil {
		t.Fatal("the README has no block that starts with `go run ./cmd/joinery`")
	}
	text, err := os.ReadFile(filepath.Join(root, example))
	b.must(err)
	if userdata.RefusesCgroupV1(b.Kubernetes) {
		t.Skipf("Kubernetes %s needs the lab's settings on a host with cgroups v1", b.Kubernetes)
	}
	text = regexp.MustCompile(`kubernetesVersion: \S+`).ReplaceAll(text, []byte("kubernetesVersion: "+b.Kubernetes))
	b.must(os.Mkdir(filepath.Join(dir, filepath.Dir(example)), 0o700))
	b.must(os.WriteFile(filepath.Join(dir, example), text, 0o600))

	joinery, err := buildJoinery()
	b.must(err)
	generate := exec.CommandContext(b.ctx, string(joinery), strings.Fields(string(first[1]))...)
	generate.Dir = dir
	_, err = command.Output(generate)
	b.must(err)
	set, err := userdata.ReadSet(filepath.Join(dir, "out"))
	b.must(err)

	spec := userdata.NewSpec(3, 2)
	spec.Endpoint = endpointName + ":6443"
	c := b.create(spec, set)
	for _, m := range c.Machines() {
		c.write(m, "/etc/hosts", fmt.Sprintf("127.0.0.1 localhost\n%s %s\n", netip.MustParseAddrPort(lab.Endpoint).Addr(), endpointName))
		c.must(depot.InstallCA(m))
	}
	c.start()
	c.finish()
	c.assertSaid("images: pulled registry.k8s.io/kube-apiserver:", c.controlPlanes()...)
}
