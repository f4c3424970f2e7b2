package spec

import (
	"github.com/joinery/joinery/internal/yamldoc"
	"github.com/joinery/joinery/runner/plan"
)

// Host says what the runner may do to the operating system.
type Host struct {
	Install string `json:"install"`
}

func checkHost(s *Spec, top yamldoc.Place) {
	oneOf(top.At("host", "install"), s.Host.Install, "auto", "never")
}

// HostPlan returns the host block as the runner takes it.
func (s *Spec) HostPlan() plan.Host { return plan.Host{} }
