package spec

import (
	"github.com/joinery/joinery/internal/spec/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// checkRuntime covers how the runner behaves.
func checkRuntime(s *Spec, top yamldoc.Place) {
	positive(top.At("timeouts", "deadline"), s.Timeouts.Deadline)
}

func positive(at yamldoc.Place, d plan.Duration) {
	if d <= 0 {
		at.Errorf("must be longer than zero; leave it out for the default")
	}
}
