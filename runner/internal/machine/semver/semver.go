// Package semver reads the versions of programs and of their packages.
package semver

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Version is a release's number. Its zero value stands for none.
type Version struct{ Major, Minor, Patch int }

// Parse reads a release or a package's version, such as 1:1.6.20~ds1-1. It returns
// zero for anything else, and for a pre-release.
func Parse(text string) (v Version) {
	if _, rest, hasEpoch := strings.Cut(text, ":"); hasEpoch {
		text = rest
	}
	early := slices.ContainsFunc([]string{"alpha", "beta", "~rc", "-rc", ".rc"}, func(mark string) bool { return strings.Contains(text, mark) })
	if _, err := fmt.Sscanf(strings.TrimPrefix(text, "v"), "%d.%d.%d", &v.Major, &v.Minor, &v.Patch); err != nil || early {
		return Version{}
	}
	return v
}

var threeNumbers = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Find returns the first version in a program's output. It takes a pre-release for the release.
func Find(text string) Version { return Parse(threeNumbers.FindString(text)) }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Compare orders versions as [cmp.Compare] does numbers.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch))
}

// SameMinor reports whether two versions are of one series.
func (v Version) SameMinor(other Version) bool {
	return v.Major == other.Major && v.Minor == other.Minor
}
