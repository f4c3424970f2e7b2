package seed

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/diskfs/go-diskfs/backend/file"
	"github.com/diskfs/go-diskfs/filesystem/iso9660"

	"github.com/joinery/joinery/generator"
)

func plan(t *testing.T, source string) ([]Seed, error) {
	t.Helper()
	spec, err := generator.ParseSpec("cluster.yaml", []byte("apiVersion: joinery/v1\nkind: Cluster\nname: my.demo\nkubernetesVersion: 1.34.3\n"+source))
	if err != nil {
		t.Fatal(err)
	}
	secrets, err := generator.NewSecrets(spec, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	all, err := generator.Generate(spec, secrets, generator.Runners{"amd64": []byte("runner")})
	if err != nil {
		t.Fatal(err)
	}
	return Plan(spec, secrets, all)
}

func TestEveryMachineGetsASeed(t *testing.T) {
	seeds, err := plan(t, "endpoint: lb\ncontrolPlane: {count: 3}\nworkers: [{name: a, count: 2}, {name: b, count: 0}]")
	var got []string
	for _, s := range seeds {
		got = append(got, s.Hostname+" "+s.Role)
	}
	const want = "my-demo-cp-0 first-control-plane, my-demo-cp-1 control-plane, my-demo-cp-2 control-plane, my-demo-a-0 worker-a, my-demo-a-1 worker-a"
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestSeedsThatCouldNotWorkAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		"endpoint: deferred":                  "deferred endpoint",
		"endpoint: lb\nplatform: aws":         "the spec has aws",
		"endpoint: lb\nworkers: [{name: cp}]": "share its hostnames",
		fmt.Sprintf("endpoint: lb\nworkers: [{name: %s}]", strings.Repeat("a", 54)): "more than 63 characters",
	} {
		if _, err := plan(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// writeImage returns a seed and the path of its image.
func writeImage(t *testing.T) (Seed, string) {
	t.Helper()
	seeds, err := plan(t, "endpoint: lb")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	image, err := seeds[0].Image(dir)
	if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Fatalf("left %v (%v)", left, err)
	}
	path := filepath.Join(dir, "seed.iso")
	if err := os.WriteFile(path, image, 0o600); err != nil {
		t.Fatal(err)
	}
	return seeds[0], path
}

func TestImageHoldsWhatCloudInitReads(t *testing.T) {
	s, path := writeImage(t)
	storage, err := file.OpenFromPath(path, true)
	if err != nil {
		t.Fatal(err)
	}
	defer storage.Close()
	volume, err := iso9660.Read(storage, 0, 0, blockSize)
	if err != nil {
		t.Fatal(err)
	}
	if userdata, err := fs.ReadFile(volume, "user-data"); err != nil || !bytes.Equal(userdata, s.userdata) {
		t.Errorf("user-data differs (%v)", err)
	}
	metadata, err := fs.ReadFile(volume, "meta-data")
	if err != nil || !bytes.HasPrefix(metadata, []byte(`instance-id: "my-demo-cp-0-`)) || !bytes.HasSuffix(metadata, []byte("\nlocal-hostname: \"my-demo-cp-0\"\n")) {
		t.Errorf("meta-data is %q (%v)", metadata, err)
	}
}
