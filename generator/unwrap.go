package generator

import (
	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/internal/spec"
	"github.com/joinery/joinery/internal/unwrap"
)

func init() {
	unwrap.Spec = func(wrapped any) *spec.Spec { return wrapped.(*Spec).spec }
	unwrap.Secrets = func(wrapped any) *secrets.Secrets { return wrapped.(*Secrets).secrets }
}
