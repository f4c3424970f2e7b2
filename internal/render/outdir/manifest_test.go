package outdir

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"testing"
)

// The file in testdata/v1 is what users' folders and tools already have. It is never updated.
func TestVersion1ManifestKeepsEveryField(t *testing.T) {
	m, err := ReadManifest("testdata/v1")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"worker-general.userdata.txt", "worker.keys.json", "fixture-cp-2.seed.iso"} {
		if !slices.Contains(m.files(), name) || !ownFile.MatchString(name) {
			t.Errorf("%s would be left behind", name)
		}
	}
	old, err := os.ReadFile("testdata/v1/manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	again, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	var want, got map[string]any
	if json.Unmarshal(old, &want) != nil || json.Unmarshal(again, &got) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the manifest is now written as %s", again)
	}
}
