package userdata

import "github.com/joinery/joinery/runner/plan"

// Script returns the launcher without the message around it, for a shell to run as root.
func Script(p *plan.Plan, runner Runner) (string, error) { return launcher(p, runner) }

// PlanDigest returns the [Digest] of the file that the launcher makes of a plan.
func PlanDigest(p *plan.Plan) (string, error) {
	script, err := launcher(p, Runner{Path: RunnerPath})
	return variable(script, "plan_sha256"), err
}

// Digest returns a file's SHA-256 as the launcher writes it.
func Digest(file []byte) string { return digest(file) }

// Packed returns the binary as lines of base64 of gzip.
func (b *Binary) Packed() string { return b.packed }
