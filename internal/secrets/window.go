package secrets

import (
	"errors"
	"time"
)

// Reopened returns secrets whose founding window runs from now. Their text
// differs in that one value, so that the user's comments and layout survive.
func (s *Secrets) Reopened(now time.Time, window time.Duration) (*Secrets, error) {
	end := windowEnd(now, window)
	reopened, err := s.edit("foundUntil", end.Format(time.RFC3339))
	if err != nil || !reopened.FoundUntil.Equal(end) {
		return nil, errors.New("cannot change foundUntil as it is written; put it on one line, as foundUntil: " + end.Format(time.RFC3339))
	}
	return reopened, nil
}

func windowEnd(now time.Time, window time.Duration) time.Time {
	return now.Add(window).UTC().Truncate(time.Second)
}
