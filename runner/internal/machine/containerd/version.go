// Package containerd knows which containerd suits a Kubernetes, and changes as little of
// its configuration as a node needs.
package containerd

import (
	"slices"
	"strings"

	"github.com/joinery/joinery/runner/internal/machine/semver"
)

// recommended is the table in containerd's RELEASES.md: from Kubernetes 1.31 on, the
// first release of each series that suits. Later series all do.
var recommended = [][]string{
	{"1.6.34", "1.7.20"},
	{"1.6.36", "1.7.24", "2.0.1"},
	{"1.6.36", "1.7.24", "2.0.4"},
	{"1.6.39", "1.7.28", "2.0.6", "2.1.3"},
	{"1.7.28", "2.1.5"},
	{"2.2.0"},
	{"2.3.0"},
}

func oldestFor(kubernetesMinor int) []string {
	return recommended[min(max(kubernetesMinor-31, 0), len(recommended)-1)]
}

// Suits reports whether containerd's makers recommend v for Kubernetes 1.minor.
func Suits(v semver.Version, kubernetesMinor int) bool {
	oldest := oldestFor(kubernetesMinor)
	return v.Compare(semver.Parse(oldest[len(oldest)-1])) >= 0 || slices.ContainsFunc(oldest, func(text string) bool {
		first := semver.Parse(text)
		return v.SameMinor(first) && v.Patch >= first.Patch
	})
}

// Suitable describes the versions that suit Kubernetes 1.minor.
func Suitable(kubernetesMinor int) string {
	return strings.Join(oldestFor(kubernetesMinor), "+ or ") + "+"
}
