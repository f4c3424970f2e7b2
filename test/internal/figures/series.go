// Package figures sums up and draws what the benchmarks measure.
package figures

import (
	"fmt"
	"slices"
)

// Series is one quantity, measured several times. It must not be empty.
type Series []float64

// Median returns the middle value, or the mean of the middle two.
func (s Series) Median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// Typical returns the index of the middle value, or of the greater of the middle two.
func (s Series) Typical() int { return slices.Index(s, slices.Sorted(slices.Values(s))[len(s)/2]) }

func (s Series) String() string {
	return fmt.Sprintf("median %.1f, range %.1f to %.1f, n = %d", s.Median(), slices.Min(s), slices.Max(s), len(s))
}
