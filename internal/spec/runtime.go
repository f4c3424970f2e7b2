package spec

import (
	"strings"
	"time"

	"github.com/joinery/joinery/internal/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// checkRuntime covers how the runner behaves.
func checkRuntime(s *Spec, top yamldoc.Place) {
	positive(top.At("founding", "window"), s.Founding.Window)
	positive(top.At("timeouts", "deadline"), s.Timeouts.Deadline)
	for i := range s.Hooks.OnFailure {
		checkHook(&s.Hooks.OnFailure[i], top.At("hooks", "onFailure").Index(i))
	}
}

func checkHook(hook *plan.Hook, at yamldoc.Place) {
	required(at.At("run"), strings.TrimSpace(hook.Run), "run: logger the join failed")
	if strings.ContainsRune(hook.Run, 0) {
		at.At("run").Errorf("a script cannot hold a NUL character; remove it")
	}
	if !at.At("timeout").Exists() {
		hook.Timeout = plan.Duration(time.Minute)
	}
	positive(at.At("timeout"), hook.Timeout)
}

func positive(at yamldoc.Place, d plan.Duration) {
	if d <= 0 {
		at.Errorf("must be longer than zero; leave it out for the default")
	}
}
