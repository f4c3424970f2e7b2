package spec

import (
	"testing"
	"time"
)

func TestEndOfLife(t *testing.T) {
	lastDay := time.Date(2026, 10, 27, 23, 0, 0, 0, time.UTC)
	for release, want := range map[string][2]bool{"1.33.0": {true, true}, "1.34.3": {false, true}, "1.37.3": {}, "1.40.0": {}} {
		for i, now := range []time.Time{lastDay, lastDay.Add(2 * time.Hour)} {
			if _, past := EndOfLife(release, now); past != want[i] {
				t.Errorf("%s at %s: got %t", release, now, past)
			}
		}
	}
}
