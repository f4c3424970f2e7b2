package figures

import "testing"

func TestSeries(t *testing.T) {
	odd, even := Series{9, 1, 4}, Series{9, 1, 4, 2}
	if got, want := odd.String(), "median 4.0, range 1.0 to 9.0, n = 3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if even.Median() != 3 || even.Typical() != 2 || odd.Typical() != 2 {
		t.Errorf("%v has the median %v and the typical run %d", []float64(even), even.Median(), even.Typical())
	}
}
