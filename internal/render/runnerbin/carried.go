//go:build release

package runnerbin

import (
	"embed"
	"io/fs"
)

// Fill the folder with `go run ./cmd/joinery runner export --out internal/render/runnerbin/release`.
//
//go:embed release/joinery-runner-linux-amd64 release/joinery-runner-linux-arm64
var release embed.FS

var carried fs.FS = release
