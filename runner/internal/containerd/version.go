// Package containerd knows which containerd suits a Kubernetes, and changes as little of
// its configuration as a node needs.
package containerd

import (
	"fmt"
	"slices"
	"strings"
)

// Version is a release's major, minor and patch number.
type Version [3]int

// ParseVersion reads a release or a package's version, such as 1:1.6.20~ds1-1. It returns
// zero for anything else, and for a pre-release.
func ParseVersion(text string) (v Version) {
	if _, rest, hasEpoch := strings.Cut(text, ":"); hasEpoch {
		text = rest
	}
	early := slices.ContainsFunc([]string{"alpha", "beta", "~rc", "-rc", ".rc"}, func(mark string) bool { return strings.Contains(text, mark) })
	if _, err := fmt.Sscanf(strings.TrimPrefix(text, "v"), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil || early {
		return Version{}
	}
	return v
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// Compare orders versions as [cmp.Compare] does numbers.
func (v Version) Compare(other Version) int { return slices.Compare(v[:], other[:]) }

// recommended is the table in containerd's RELEASES.md: from Kubernetes 1.31 on, the
// first release of each series that suits. Later series all do.
var recommended = [][]Version{
	{{1, 6, 34}, {1, 7, 20}},
	{{1, 6, 36}, {1, 7, 24}, {2, 0, 1}},
	{{1, 6, 36}, {1, 7, 24}, {2, 0, 4}},
	{{1, 6, 39}, {1, 7, 28}, {2, 0, 6}, {2, 1, 3}},
	{{1, 7, 28}, {2, 1, 5}},
	{{2, 2, 0}},
}

func oldestFor(kubernetesMinor int) []Version {
	return recommended[min(max(kubernetesMinor-31, 0), len(recommended)-1)]
}

// Suits reports whether containerd's makers recommend v for Kubernetes 1.minor.
func (v Version) Suits(kubernetesMinor int) bool {
	oldest := oldestFor(kubernetesMinor)
	return v.Compare(oldest[len(oldest)-1]) >= 0 || slices.ContainsFunc(oldest, func(first Version) bool {
		return v[0] == first[0] && v[1] == first[1] && v[2] >= first[2]
	})
}

// Suitable describes the versions that suit Kubernetes 1.minor.
func Suitable(kubernetesMinor int) string {
	var series []string
	for _, first := range oldestFor(kubernetesMinor) {
		series = append(series, first.String()+"+")
	}
	return strings.Join(series, " or ")
}
