//go:build e2e && linux

package e2e

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/joinery/joinery/internal/secrets"
	"github.com/joinery/joinery/test/internal/lab"
	"github.com/joinery/joinery/test/internal/userdata"
)

// w1 is caught by the revocation with its Node made and its hook still failing.
func TestTokenRotation(t *testing.T) {
	spec := userdata.NewSpec(1, 1)
	spec.Extra = `hooks: {after: [{run: "test ! -e /root/unhealthy"}]}`
	c := newCluster(t, spec)
	caught, before, oldToken := c.machine("w1"), c.set, c.workerToken()
	c.write(caught, "/root/unhealthy", "")
	c.start()
	c.cue(caught, "after-hooks: attempt 1 failed")

	var said strings.Builder
	ask := func(command string, flags []string, patterns ...string) {
		t.Helper()
		a := c.ask(command, flags...)
		c.assertAnswer(a, 0, patterns...)
		said.WriteString(a.stdout + a.stderr)
	}
	oldID := oldToken[:6]
	ask("token list", nil, "^"+oldID+" +current .* never")
	ask("token rotate", []string{"--lifetime", "30d"}, "replaces "+oldID)
	newToken := c.workerToken()
	ask("token list", nil, "^"+newToken[:6]+` +current +\S+Z +\S+Z`, "^"+oldID+" +old ")
	ask("token revoke", []string{"--old"}, "^revoked token "+oldID+"$")

	c.spec.Pools[0].Count = 2
	after := c.generate(c.spec, c.dir)
	if !bytes.Equal(after.ControlPlane, before.ControlPlane) {
		t.Error("the rotation changed control-plane.userdata")
	}
	fresh := c.add(lab.MachineSpec{Name: "w2", Address: lab.WorkerAddress(2), Userdata: after.Pools["general"]}, &c.spec.Pools[0])
	stale, err := c.Create(lab.MachineSpec{Name: "w3", Address: lab.WorkerAddress(3), Userdata: before.Pools["general"]})
	c.must(err)
	c.boot(fresh, stale)
	c.cue(stale, "stopped: the cluster refuses worker token "+oldID+"; it has expired or was revoked; .*start again from userdata")
	// It can publish nothing, so it must not linger.
	c.await(15*time.Second, func(ctx context.Context) error {
		_, err := stale.Run(ctx, "systemctl", "is-failed", "joinery")
		return err
	})
	c.must(stale.Destroy())

	c.assertUnfinished(caught)
	mended := time.Now()
	c.must(caught.Remove("/root/unhealthy"))
	ask("wait", []string{"--timeout", "90s"}, "general: 2 of 2$", "^w1 .* done$")
	// Its Node is older than the 15 s for which w3 put up with being refused.
	if m := c.statusReport().Machines[1]; m.Name != "w1" || m.Runner.AgeSeconds > int(time.Since(mended).Seconds())+1 {
		t.Errorf("the age of %s's record does not count from its last write: %+v", m.Name, m.Runner)
	}
	c.finish()

	ask("status", []string{"--json"})
	search := leakSearch{}
	c.must(search.addToken("the old token", oldToken))
	c.must(search.addToken("the new token", newToken))
	if found := search.find([]byte(said.String())); len(found) > 0 {
		t.Errorf("the commands printed %s", found)
	}
}

func (c *cluster) workerToken() string {
	c.t.Helper()
	text, err := os.ReadFile(filepath.Join(c.dir, "lab.secrets.yaml"))
	c.must(err)
	keys, err := secrets.Parse(text)
	c.must(err)
	return keys.WorkerToken
}
