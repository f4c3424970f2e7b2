// Package seed makes NoCloud seeds: one small ISO image for each machine, from
// which cloud-init takes the machine's hostname and its role's userdata.
package seed

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/joinery/joinery/generator"
	"github.com/joinery/joinery/internal/spec/platform"
)

// controlPlanes stands in hostnames where a worker has its pool.
const controlPlanes = "cp"

// Seed is what one machine boots from.
type Seed struct {
	Hostname string
	// Role is the name of its userdata.
	Role string

	metadata, userdata []byte
}

// Plan returns the seed of every machine that the spec counts. A machine keeps
// its hostname and instance ID however the spec changes, so cloud-init never
// takes it for a new one.
func Plan(spec *generator.Spec, secrets *generator.Secrets, all []generator.Userdata) ([]Seed, error) {
	if spec.Platform() != platform.Default {
		return nil, fmt.Errorf("seeds are for the platform %s, on any hypervisor, and the spec has %s; change it", platform.Default, spec.Platform())
	}
	if deferred := spec.Deferred(); len(deferred) > 0 {
		return nil, fmt.Errorf("nothing can fill in a deferred %s inside a seed; give the value in the spec", strings.Join(deferred, " or "))
	}
	cluster := strings.TrimPrefix(secrets.CAFingerprint(), "sha256:")[:12]
	var seeds []Seed
	counted := map[string]int{}
	for _, u := range all {
		group := u.Pool
		switch group {
		case controlPlanes:
			return nil, errors.New(`the pool "cp" would share its hostnames with the control planes; rename it`)
		case "":
			group = controlPlanes
		}
		for range u.Count {
			hostname := fmt.Sprintf("%s-%s-%d", strings.ReplaceAll(spec.Name(), ".", "-"), group, counted[group])
			counted[group]++
			if len(hostname) > validation.DNS1123LabelMaxLength {
				return nil, fmt.Errorf("the hostname %s has more than %d characters; shorten the name of the cluster or the pool", hostname, validation.DNS1123LabelMaxLength)
			}
			metadata := fmt.Appendf(nil, "instance-id: %q\nlocal-hostname: %q\n", hostname+"-"+cluster, hostname)
			seeds = append(seeds, Seed{Hostname: hostname, Role: u.Name, metadata: metadata, userdata: u.Data})
		}
	}
	return seeds, nil
}

// Compare says whether an image was made for this machine, and whether it still
// has the right userdata. An ISO keeps each file in one piece.
func (s Seed) Compare(image []byte) (same, current bool) {
	same = bytes.Contains(image, s.metadata)
	return same, same && bytes.Contains(image, s.userdata)
}
