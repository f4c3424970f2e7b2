// Package steady measures how long something has been seen unchanged, by this
// machine's monotonic clock. Timestamps that other machines wrote are only ever
// compared for equality.
package steady

import "time"

// maxGap is the longest pause between two looks that still counts as watching.
const maxGap = 30 * time.Second

// Watch follows one value. The zero Watch has seen nothing.
type Watch struct {
	value       string
	first, last time.Time
}

// See records a look and returns for how long the value has been the same.
func (w *Watch) See(value string) time.Duration {
	now := time.Now()
	if w.first.IsZero() || value != w.value || now.Sub(w.last) > maxGap {
		w.value, w.first = value, now
	}
	w.last = now
	return now.Sub(w.first)
}

// Changed reports whether value differs from the one that was last seen.
func (w *Watch) Changed(value string) bool {
	return !w.first.IsZero() && value != w.value
}

// Reset starts the count again, as a failed look must.
func (w *Watch) Reset() { *w = Watch{} }
