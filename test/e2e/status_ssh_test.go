//go:build e2e && linux

package e2e

import (
	"testing"

	"github.com/joinery/joinery/test/internal/userdata"
)

// With no cluster to tell, a stopped runner's unit stays active. apply must start it afresh all the same.
func TestStatusOfListedHosts(t *testing.T) {
	const wrongKubeadm = "/usr/local/bin/kubeadm"
	l := newLaptop(t, userdata.NewSpec(1, 1))
	l.writeSpec()
	founder, worker := l.machine("cp1"), l.machine("w1")
	l.write(founder, wrongKubeadm, "#!/bin/sh\necho v1.30.0\n")
	l.boot(founder, worker)
	l.expect(1, "cp1=failed w1=unfinished", "apply", "--connect-timeout=1m", "--timeout=1m")
	l.run(founder, "systemctl", "is-active", "joinery")

	l.must(founder.Remove(wrongKubeadm))
	l.expect(0, "cp1=done w1=done", "apply", "--timeout=2m")
	l.assertAnswer(l.ask("wait", "--timeout", "10s"), 0, "^control-plane: 1 of 1, general: 1 of 1$")

	l.must(worker.Kill())
	l.deleteObject("/api/v1/nodes/w1")
	l.assertAnswer(l.ask("status"), 0, "^  general: 0 of 1; no Node for 10.77.0.21;")
}
