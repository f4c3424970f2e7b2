//go:build !windows

package display

import "os"

func enableEscapes(*os.File) bool { return true }
