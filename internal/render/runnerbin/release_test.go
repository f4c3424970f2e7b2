//go:build ci

package runnerbin

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The overlay puts files into ./release for the compiler alone.
func TestAReleaseBuildCarriesItsRunners(t *testing.T) {
	dir := t.TempDir()
	architectures := []string{"amd64", "arm64"}
	replace := map[string]string{}
	for _, architecture := range architectures {
		standIn := filepath.Join(dir, architecture)
		replace[filepath.Join("release", FileName(architecture))] = standIn
		if err := os.WriteFile(standIn, []byte(architecture), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	overlayFile, joinery := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "joinery")
	if err := errors.Join(err, os.WriteFile(overlayFile, overlay, 0o600)); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("go", "build", "-tags=release", "-overlay", overlayFile, "-o", joinery, "../../../cmd/joinery").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	export := exec.Command(joinery, "runner", "export", "--out", "out")
	export.Dir, export.Env = dir, []string{"PATH=" + dir}
	if output, err := export.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, architecture := range architectures {
		if got, err := os.ReadFile(filepath.Join(dir, "out", FileName(architecture))); string(got) != architecture {
			t.Errorf("%s: got %.20q (%v)", architecture, got, err)
		}
	}
}
