// Package unwrap lets this module's packages see inside the generator's Spec and Secrets,
// which other modules cannot. The generator sets both functions when it is loaded.
package unwrap

import (
	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/internal/spec"
)

var (
	// Spec takes a *generator.Spec. The caller must not change the result.
	Spec func(wrapped any) *spec.Spec
	// Secrets takes a *generator.Secrets. The caller must not change the result.
	Secrets func(wrapped any) *secrets.Secrets
)
