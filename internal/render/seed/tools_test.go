//go:build ci

package seed

import (
	"os/exec"
	"strings"
	"testing"
)

// cloud-init finds its seed by asking blkid for this type and label.
func TestBlkidRecognisesTheImage(t *testing.T) {
	_, path := writeImage(t)
	output, err := exec.Command("/sbin/blkid", "--probe", "--output", "export", path).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "\nLABEL=CIDATA\n") || !strings.Contains(string(output), "\nTYPE=iso9660\n") {
		t.Errorf("got %s (%v)", output, err)
	}
}
