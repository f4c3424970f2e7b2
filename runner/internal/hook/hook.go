// Package hook sees to it that each of the user's scripts succeeds once, in order.
package hook

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/joinery/joinery/runner/plan"
)

// Journal remembers successes across restarts.
type Journal interface {
	Passed(key string) bool
	Pass(key string) error
}

// Stage is the hooks for one moment in a join.
type Stage struct {
	Name    string
	Hooks   []plan.Hook
	Journal Journal
}

// keys go by a hook's text and not its place, so that a plan that mends or
// adds one hook does not repeat the others. They are part of the journal's format.
func (s Stage) keys() []string {
	keys, repeats := make([]string, len(s.Hooks)), map[string]int{}
	for i, hook := range s.Hooks {
		repeats[hook.Run]++
		keys[i] = fmt.Sprintf("hook/%s/%.12x/%d", s.Name, sha256.Sum256([]byte(hook.Run)), repeats[hook.Run])
	}
	return keys
}

// Done reports whether every hook has succeeded.
func (s Stage) Done() bool {
	return !slices.ContainsFunc(s.keys(), func(key string) bool { return !s.Journal.Passed(key) })
}

// Limit is the longest that the hooks may take together.
func (s Stage) Limit() (sum time.Duration) {
	for _, hook := range s.Hooks {
		sum += time.Duration(hook.Timeout)
	}
	return sum
}

// Run calls run for each hook that has not succeeded, with its number from 1, until one fails.
func (s Stage) Run(run func(number int, hook plan.Hook) error) error {
	for i, key := range s.keys() {
		if s.Journal.Passed(key) {
			continue
		}
		if err := run(i+1, s.Hooks[i]); err != nil {
			return err
		}
		if err := s.Journal.Pass(key); err != nil {
			return err
		}
	}
	return nil
}
