//go:build !release

package runnerbin

import "io/fs"

// carried holds the runners in a release build.
var carried fs.FS
