package spec

import (
	"slices"
	"strings"
	"time"

	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// maxScript stays under Linux's limit on one environment variable, in which a script travels.
const maxScript = 128<<10 - len("JOINERY_SCRIPT=\x00")

// Hooks are the user's scripts.
type Hooks struct {
	Before    []plan.Hook `json:"before"`
	After     []plan.Hook `json:"after"`
	OnFailure []plan.Hook `json:"onFailure"`
}

func checkHooks(at yamldoc.Place, hooks Hooks) {
	for _, stage := range []struct {
		key     string
		hooks   []plan.Hook
		timeout time.Duration
	}{
		{"before", hooks.Before, 5 * time.Minute},
		{"after", hooks.After, 5 * time.Minute},
		{"onFailure", hooks.OnFailure, time.Minute},
	} {
		for i := range stage.hooks {
			checkHook(at.At(stage.key).Index(i), &stage.hooks[i], stage.timeout)
		}
	}
}

func checkHook(at yamldoc.Place, hook *plan.Hook, timeout time.Duration) {
	switch run := at.At("run"); {
	case !required(run, strings.TrimSpace(hook.Run), "run: logger hello"):
	case strings.ContainsRune(hook.Run, 0):
		run.Errorf("a script cannot hold a NUL character; remove it")
	case len(hook.Run) > maxScript:
		run.Errorf("a script must be under 128 KiB; write it to a file with cloudConfig, and call that")
	}
	if !at.At("timeout").Exists() {
		hook.Timeout = plan.Duration(timeout)
	}
	positive(at.At("timeout"), hook.Timeout)
}

// then returns h's hooks followed by a role's own.
func (h Hooks) then(own Hooks) Hooks {
	return Hooks{
		Before:    slices.Concat(h.Before, own.Before),
		After:     slices.Concat(h.After, own.After),
		OnFailure: slices.Concat(h.OnFailure, own.OnFailure),
	}
}
