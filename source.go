// Package joinery holds the runner's source code, so that any build of the joinery
// command can compile the runner that belongs to it. The library is
// [github.com/joinery/joinery/generator].
package joinery

import (
	"embed"
	// Installing joinery then also downloads the runner's one dependency, so that
	// compiling the runner needs no network.
)

// RunnerSource is a module in which ./cmd/joinery-runner builds.
//
//go:embed go.mod go.sum cmd/joinery-runner runner internal/atomicfile internal/node internal/version
//go:embed internal/remote/drain internal/remote/etcd internal/remote/kube internal/remote/rest internal/secrets/pki internal/secrets/redact
var RunnerSource embed.FS
