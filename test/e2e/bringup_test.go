//go:build e2e && linux

package e2e

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/joinery/joinery/test/internal/userdata"
)

func TestAllAtOnce(t *testing.T) {
	bringUp(t, userdata.NewSpec(3, 2))
}

func TestFiveControlPlanes(t *testing.T) {
	bringUp(t, userdata.NewSpec(5, 0))
}

func TestOneControlPlane(t *testing.T) {
	bringUp(t, userdata.NewSpec(1, 0))
}

// bringUp boots every machine in the same second, and checks what comes of it.
func bringUp(t *testing.T, spec userdata.Spec) *cluster {
	t.Helper()
	c := newCluster(t, spec)
	c.boot(c.Machines()...)
	c.awaitDone()
	c.assertExact()
	c.assertLockExclusive()
	return c
}

func TestTogether(t *testing.T) {
	for _, shape := range [][2]int{{3, 2}, {5, 0}, {1, 0}} {
		t.Run(fmt.Sprint(shape[0]), func(t *testing.T) {
			c := bringUp(t, userdata.NewSpec(shape[0], shape[1]).Together())
			if !bytes.Equal(c.set.FirstControlPlane, c.set.ControlPlane) {
				t.Error("the control planes' userdata differs")
			}
			for _, m := range c.controlPlanes() {
				if len(m.Console.Lines(addedLearner)) > 0 {
					t.Errorf("%s joined", m.Name)
				}
			}
		})
	}
}
