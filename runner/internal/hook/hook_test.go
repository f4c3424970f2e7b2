package hook

import (
	"errors"
	"slices"
	"testing"

	"github.com/joinery/joinery/runner/plan"
)

type memory map[string]bool

func (m memory) Passed(key string) bool { return m[key] }
func (m memory) Pass(key string) error  { m[key] = true; return nil }

func TestEachHookSucceedsOnce(t *testing.T) {
	journal := memory{}
	for _, attempt := range []struct {
		why, stage   string
		scripts, ran []string
		done         bool
	}{
		{"a failure holds back what follows", "before", []string{"a", "a", "bad", "c"}, []string{"a", "a", "bad"}, false},
		{"a retry starts at the failure", "before", []string{"a", "a", "bad", "c"}, []string{"bad"}, false},
		{"a mended plan repeats nothing", "before", []string{"new", "a", "a", "b", "c"}, []string{"new", "b", "c"}, true},
		{"nothing is left", "before", []string{"new", "a", "a", "b", "c"}, nil, true},
		{"each stage counts for itself", "after", []string{"a"}, []string{"a"}, true},
	} {
		stage := Stage{Name: attempt.stage, Journal: journal}
		for _, script := range attempt.scripts {
			stage.Hooks = append(stage.Hooks, plan.Hook{Run: script})
		}
		var ran []string
		err := stage.Run(func(_ int, hook plan.Hook) error {
			if ran = append(ran, hook.Run); hook.Run == "bad" {
				return errors.New("exit status 1")
			}
			return nil
		})
		if !slices.Equal(ran, attempt.ran) || stage.Done() != attempt.done || (err == nil) != attempt.done {
			t.Errorf("%s: ran %q, done %v, error %v", attempt.why, ran, stage.Done(), err)
		}
	}
}

func TestKeysKeepTheirFormat(t *testing.T) {
	stage := Stage{Name: "after", Hooks: []plan.Hook{{Run: "abc"}}, Journal: memory{"hook/after/ba7816bf8f01cfea414140de/1": true}}
	if !stage.Done() {
		t.Errorf("a stored success is not recognised under %q", stage.keys())
	}
}
