package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/joinery/joinery/internal/render/seed"
)

// SeedEntry describes one machine's NoCloud seed.
type SeedEntry struct {
	Hostname string `json:"hostname"`
	// Userdata is the Name of an [Entry].
	Userdata string `json:"userdata"`
	File     string `json:"file"`
}

// addSeeds leaves alone an image that is up to date, since a new one would differ in its dates.
func (u *Update) addSeeds(seeds []seed.Seed, earlier []string) error {
	for _, s := range seeds {
		name := s.Hostname + ".seed.iso"
		u.Manifest.Seeds = append(u.Manifest.Seeds, SeedEntry{Hostname: s.Hostname, Userdata: s.Role, File: name})
		path := filepath.Join(u.dir, name)
		image, err := os.ReadFile(path)
		same, current := s.Compare(image)
		if !same && !errors.Is(err, fs.ErrNotExist) && !slices.Contains(earlier, name) {
			return fmt.Errorf("%s is in the way, and is not this cluster's seed; move it, or choose another folder with --out", path)
		}
		if !current {
			u.changes = append(u.changes, Change{Name: name, Make: s.Image, Mode: 0o600})
		}
	}
	return nil
}
