package released

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/node/journal"
	"github.com/joinery/joinery/internal/node/progress"
	"github.com/joinery/joinery/internal/render/outdir"
	"github.com/joinery/joinery/internal/render/userdata"
	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/runner/plan"
)

// Each folder holds what the release of that commit made of its cluster.yaml, and what
// that release's runners wrote in the lab. The files are never updated.
var releases = []string{"f2a3f06"}

func forEachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	for _, release := range releases {
		t.Run(release, func(t *testing.T) { test(t, filepath.Join("testdata", release)) })
	}
}

func TestSpecAndSecretsGiveTheSamePlansAndKeys(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		stored := read(t, filepath.Join(dir, "fixture.secrets.yaml"))
		spec := must(generator.ParseSpec("cluster.yaml", read(t, filepath.Join(dir, "cluster.yaml"))))(t)
		keys := must(generator.ParseSecrets(stored))(t)
		if !bytes.Equal(keys.Marshal(), stored) {
			t.Error("the secrets file changes when it is written back")
		}
		all := must(generator.Generate(spec, keys, nil))(t)
		if want := len(glob(t, dir, "*.userdata")); len(all) != want {
			t.Errorf("there are %d roles, and the release made %d", len(all), want)
		}
		for _, u := range all {
			then, now := must(userdata.Read(read(t, filepath.Join(dir, u.Name+".userdata"))))(t), must(userdata.Read(u.Data))(t)
			assertKeeps(t, u.Name, must(json.Marshal(then.Plan))(t), now.Plan)
			if then.CloudConfig != now.CloudConfig {
				t.Errorf("%s: the cloud-config was\n%s\nand is\n%s", u.Name, then.CloudConfig, now.CloudConfig)
			}
		}
		for _, file := range must(generator.KeysFiles(spec, keys))(t) {
			assertKeeps(t, file.Name, read(t, filepath.Join(dir, file.Name+".keys.json")), json.RawMessage(file.Data))
		}
	})
}

func TestPlansAndKeysOpenWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		whole := must(secrets.Parse(read(t, filepath.Join(dir, "fixture.secrets.yaml"))))(t)
		for _, path := range glob(t, dir, "plan-*.json") {
			p := must(plan.Parse(read(t, path)))(t)
			assertKeeps(t, path, read(t, path), p)
			keysFile := "control-plane.keys.json"
			if p.Role == plan.Worker {
				keysFile = "worker.keys.json"
			}
			if got := must(p.WithKeys(read(t, filepath.Join(dir, keysFile))))(t); got != whole.Share(p.Role) {
				t.Errorf("%s and %s do not add up to the role's secrets", path, keysFile)
			}
		}
	})
}

func TestRecordsOpenWhole(t *testing.T) {
	forEachRelease(t, func(t *testing.T, dir string) {
		assertKeeps(t, "the manifest", read(t, filepath.Join(dir, "manifest.json")), must(outdir.ReadManifest(dir))(t))
		for _, path := range glob(t, dir, "journal-*.json") {
			assertKeeps(t, path, read(t, path), must(journal.Parse(read(t, path)))(t))
		}
		for _, path := range glob(t, dir, "progress-*.json") {
			assertKeeps(t, path, read(t, path), json.RawMessage(must(progress.Decode(string(read(t, path))))(t).Encode()))
		}
	})
}

// assertKeeps checks that now, as JSON, has every field of stored with the same value.
func assertKeeps(t *testing.T, what string, stored []byte, now any) {
	t.Helper()
	var before, after any
	if err := json.Unmarshal(stored, &before); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(must(json.Marshal(now))(t), &after); err != nil {
		t.Fatal(err)
	}
	var compare func(path string, before, after any)
	compare = func(path string, before, after any) {
		if fields, ok := before.(map[string]any); ok {
			kept, _ := after.(map[string]any)
			for name, value := range fields {
				compare(path+"."+name, value, kept[name])
			}
		} else if !reflect.DeepEqual(before, after) {
			t.Errorf("%s was %v and is %v", path, before, after)
		}
	}
	compare(what+": ", before, after)
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths := must(filepath.Glob(filepath.Join(dir, pattern)))(t)
	if len(paths) == 0 {
		t.Fatalf("%s has no %s", dir, pattern)
	}
	return paths
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
