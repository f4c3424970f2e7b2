// Package joinery holds the runner's source code, so that any build of the joinery
// command can compile the runner that belongs to it. The library is
// [github.com/joinery/joinery/generator].
package joinery

import (
	"embed"

	_ "github.com/avast/retry-go/v4"
)

// RunnerSource is a module in which ./cmd/joinery-runner builds.
//
//go:embed go.mod go.sum cmd/joinery-runner runner internal/hostport internal/pattern internal/progress internal/version
var RunnerSource embed.FS
