// Package logfile keeps other programs' output, for root alone.
package logfile

import (
	"os"
	"path/filepath"
)

// Append adds text to a log. One that is past maxSize replaces its one predecessor first,
// which bounds a machine that retries for weeks. A full disk only loses the text.
func Append(path string, maxSize int64, text string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		_ = os.Rename(path, path+".1")
	}
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.WriteString(text)
		_ = file.Close()
	}
}
