package join

import (
	"testing"

	"github.com/joinery/joinery/runner/internal/machine/semver"
)

func TestSkew(t *testing.T) {
	for _, test := range []struct {
		node, cluster        string
		controlPlane, worker bool
	}{
		{"1.34.3", "v1.34.0+build.7", true, true},
		{"1.33.4", "v1.34.3", false, true},
		{"1.31.4", "v1.34.3", false, true},
		{"1.31.4", "v1.35.0", false, false},
		{"1.35.0", "v1.34.3", false, false},
	} {
		node, cluster := semver.Find(test.node), semver.Find(test.cluster)
		if controlPlane, worker := checkSkew(node, cluster, true), checkSkew(node, cluster, false); (controlPlane == nil) != test.controlPlane || (worker == nil) != test.worker {
			t.Errorf("%+v: got %v and %v", test, controlPlane, worker)
		}
	}
}
