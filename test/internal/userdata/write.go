//go:build linux

package userdata

import "os"

// Write puts the spec in a file, for commands other than generate.
func (s Spec) Write(path string) error {
	text, err := s.render()
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
