package display

import (
	"fmt"
	"regexp"
	"time"
)

// repeatEvery holds back news that differs only in its numbers, such as how long a wait has lasted.
const repeatEvery = 15 * time.Second

var number = regexp.MustCompile(`[0-9]+`)

// plainLine returns the row's line for a log, or nothing if it would say nothing new.
func (r *row) plainLine(now time.Time) string {
	gist := r.Event
	gist.Message = number.ReplaceAllString(gist.Message, "")
	if gist == r.printed && now.Sub(r.printedAt) < repeatEvery {
		return ""
	}
	r.printed, r.printedAt = gist, now
	return fmt.Sprintf("%5s %s: %s: %s\n", clock(r.Seconds), r.Host, r.activity(), r.detail())
}

func clock(seconds float64) string { return fmt.Sprintf("%d:%02d", int(seconds)/60, int(seconds)%60) }
